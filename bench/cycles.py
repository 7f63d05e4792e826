"""Blender script. Reads job.npz, bakes irradiance at its sensors or renders its camera, and writes cycles.npz.

A sensor is a small triangle that casts no shadow. Cycles bakes its irradiance into a per-corner color attribute.
"""
import importlib
import os
import time
from typing import Any, Callable

import numpy as np
from numpy.typing import NDArray

bpy = importlib.import_module("bpy")
MIN_SAMPLE_COUNT = 512
SENSOR_SIZE = 7e-5  # As a fraction of the mesh's extent.


def add_mesh_object(name: str, positions: NDArray[np.float64], triangles: NDArray[np.int64]) -> Any:
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([(x, -z, y) for x, y, z in positions], [], triangles.tolist())
    material = bpy.data.materials.new(name)
    material.use_nodes = True
    tree = material.node_tree
    tree.links.new(tree.nodes.new("ShaderNodeBsdfDiffuse").outputs[0], tree.nodes["Material Output"].inputs[0])
    mesh.materials.append(material)  # The diffuse BSDF's default albedo is 0.8, the same as bake's.
    mesh_object = bpy.data.objects.new(name, mesh)
    bpy.context.collection.objects.link(mesh_object)
    return mesh_object


def add_sensors(sensors: NDArray[np.float64], size: float) -> Any:
    """Adds a triangle for each (position, normal) row of `sensors`, and returns their color attribute."""
    positions, normals = sensors[:, :3], sensors[:, 3:]
    tangents = np.cross(normals, [0.36, 0.48, 0.8])
    tangents /= np.linalg.norm(tangents, axis=1)[:, None]
    bitangents = np.cross(normals, tangents)
    corners = np.stack([positions + size * (normals + offset)
                        for offset in (tangents, bitangents, -tangents - bitangents)], axis=1)
    sensor_object = add_mesh_object("sensors", corners.reshape(-1, 3), np.arange(3 * len(positions)).reshape(-1, 3))
    sensor_object.visible_shadow = sensor_object.visible_diffuse = False
    bpy.context.view_layer.objects.active = sensor_object
    sensor_object.select_set(True)
    attributes = sensor_object.data.color_attributes
    attributes.active_color = attributes.new("irradiance", "FLOAT_COLOR", "CORNER")
    return attributes.active_color


def set_environment(path: str) -> None:
    """An empty `path` selects a constant white environment."""
    tree = bpy.context.scene.world.node_tree
    color_input = tree.nodes["Background"].inputs[0]
    color_input.default_value = (1, 1, 1, 1)
    if path:
        texture_node = tree.nodes.new("ShaderNodeTexEnvironment")
        texture_node.image = bpy.data.images.load(os.path.abspath(path))
        texture_node.interpolation = "Closest"
        tree.links.new(texture_node.outputs[0], color_input)


def add_camera(eye: NDArray[np.float64], orbit: NDArray[np.float64], field_of_view: float) -> None:
    """The arguments are bake-render's --eye, --orbit and --fov."""
    camera = bpy.data.cameras.new("camera")
    camera.sensor_fit, camera.angle_y = "VERTICAL", np.radians(field_of_view)
    camera.clip_start, camera.clip_end = 1e-5, 1e8
    camera_object = bpy.context.scene.camera = bpy.data.objects.new("camera", camera)
    camera_object.location = eye[0], -eye[2], eye[1]
    camera_object.rotation_euler = np.radians([90 - orbit[1], 0, orbit[0]])
    bpy.context.collection.objects.link(camera_object)


def read_image(path: str) -> NDArray[np.float64]:
    image = bpy.data.images.load(os.path.abspath(path), check_existing=False)
    return np.array(image.pixels[:]).reshape(image.size[1], image.size[0], 4)[..., :3]


def measure_cycles(operation: Callable[[], Any], read_result: Callable[[], Any],
                   sample_count: int) -> dict[str, Any]:
    """Returns the results for two seeds, and the seconds that one takes without the scene setup."""
    def time_operation(count: int, seed: int) -> float:
        bpy.context.scene.cycles.samples, bpy.context.scene.cycles.seed = count, seed
        start = time.perf_counter()
        operation()
        return time.perf_counter() - start

    # Sampling must take at least 1 s, or the jitter of the scene setup time dominates the measurement.
    setup_seconds = min(time_operation(1, 0) for _ in range(2))
    while (first_seconds := time_operation(sample_count, 1)) < 1 + setup_seconds:
        sample_count *= 2
    first_result = read_result()
    seconds = min(first_seconds, time_operation(sample_count, 2)) - setup_seconds
    return {"results": [first_result, read_result()], "seconds": seconds}


def bake_sensors(job: Any) -> dict[str, Any]:
    colors = add_sensors(job["sensors"], SENSOR_SIZE * np.ptp(job["positions"], axis=0).max())
    return measure_cycles(
        lambda: bpy.ops.object.bake(type="DIFFUSE", pass_filter={"DIRECT", "INDIRECT"}, target="VERTEX_COLORS"),
        lambda: np.array([corner.color[:3] for corner in colors.data]).reshape(-1, 3, 3).mean(axis=1), MIN_SAMPLE_COUNT)


def render_camera(job: Any) -> dict[str, Any]:
    """Also decodes bake-render's images, so that the benchmark needs no EXR reader."""
    bake_images = [read_image(str(path)) for path in job["bake_images"]]
    add_camera(job["eye"], job["orbit"], float(job["field_of_view"]))
    settings, cycles = bpy.context.scene.render, bpy.context.scene.cycles
    settings.resolution_y, settings.resolution_x = bake_images[0].shape[:2]
    settings.image_settings.file_format, settings.image_settings.color_depth = "OPEN_EXR", "32"
    settings.filepath = os.path.abspath("cycles.exr")
    cycles.pixel_filter_type, cycles.filter_width = "BOX", 1
    return {"bake_images": bake_images, **measure_cycles(
        lambda: bpy.ops.render.render(write_still=True), lambda: read_image("cycles.exr"), int(job["sample_count"]))}


def main() -> None:
    job = np.load("job.npz")
    bpy.data.batch_remove(list(bpy.data.objects))
    add_mesh_object("mesh", job["positions"], job["triangles"])
    set_environment(str(job["environment"]))
    bpy.context.scene.render.engine = "CYCLES"
    cycles = bpy.context.scene.cycles
    cycles.use_denoising, cycles.use_adaptive_sampling, cycles.sample_clamp_indirect = False, False, 0
    cycles.max_bounces = cycles.diffuse_bounces = int(job["bounce_limit"])
    np.savez("cycles.npz", **(bake_sensors(job) if "sensors" in job else render_camera(job)))


main()
