"""Times third-party programs on equivalent workloads. A function returns None if its program is not installed."""
import importlib.util
import itertools
import json
import shutil
import time
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from meshes import FloatArray, Mesh, parse_array, read_mesh
from timing import capture_stdout, measure_command

MAX_SENSOR_COUNT = 3000
MAX_VOXEL_COUNT = 500000
CYCLES_BOUNCE_LIMIT = 12
RENDER_SAMPLE_COUNT = 64
RENDER_FLAGS = f"--samples {RENDER_SAMPLE_COUNT} --bounces {CYCLES_BOUNCE_LIMIT}"


class PeerTiming(NamedTuple):
    name: str
    seconds: float


def compute_cell_centers(box_min: FloatArray, box_max: FloatArray, resolution: list[int]) -> FloatArray:
    cells = np.indices(resolution[::-1]).reshape(3, -1)[::-1].T
    centers: FloatArray = box_min + (cells + 0.5) * (box_max - box_min) / resolution
    return centers


def time_cmgen(flags: str) -> PeerTiming | None:
    return PeerTiming("cmgen", measure_command(f"cmgen --quiet {flags}").seconds) if shutil.which("cmgen") else None


def time_open3d(size: int) -> PeerTiming | None:
    """Excludes mesh loading and BVH construction. Above MAX_VOXEL_COUNT, extrapolates from a subset of slices."""
    if not importlib.util.find_spec("open3d"):
        return None
    positions, triangles = read_mesh("mesh.obj")
    scene = importlib.import_module("open3d").t.geometry.RaycastingScene()
    scene.add_triangles(positions.astype(np.float32), triangles.astype(np.uint32))
    padding = 0.05 * np.ptp(positions, axis=0).max()
    box_min, box_max = positions.min(axis=0) - padding, positions.max(axis=0) + padding
    resolution = [round(count) for count in size * (box_max - box_min) / (box_max - box_min).max()]
    slices = compute_cell_centers(box_min, box_max, resolution).astype(np.float32).reshape(resolution[2], -1, 3)
    stride = 1 + slices.size // 3 // MAX_VOXEL_COUNT
    sampled_slices = slices[stride // 2::stride].copy()
    scene.compute_signed_distance(sampled_slices[0, :1])
    start = time.perf_counter()
    scene.compute_signed_distance(sampled_slices)
    return PeerTiming("Open3D", (time.perf_counter() - start) * len(slices) / len(sampled_slices))


def run_cycles(mesh: Mesh, environment_path: str, **job: Any) -> Any:
    np.savez("job.npz", **mesh._asdict(), environment=environment_path, bounce_limit=CYCLES_BOUNCE_LIMIT, **job)
    capture_stdout(["blender", "--background", "--factory-startup", "--python-exit-code", "1", "--python",
                    str(Path(__file__).with_name("cycles.py"))])
    return np.load("cycles.npz")


def check_agreement(quantity: str, value: float, tolerance: float) -> None:
    if not abs(value) < tolerance:
        raise SystemExit(f"cannot compare timings: Cycles and bake differ by {value:.1%} in {quantity}, "
                         f"expected less than {tolerance:.0%}")


def scale_to_equal_variance(cycles_seconds: float, cycles_results: FloatArray, bake_results: FloatArray) -> PeerTiming:
    """Takes variance as proportional to 1 / time. Each array holds the results of two seeds."""
    variances = [np.mean(np.square(first - second)) for first, second in (cycles_results, bake_results)]
    return PeerTiming("Cycles", float(cycles_seconds * variances[0] / variances[1]))


def time_cycles_sensors(mesh: Mesh, sensors: FloatArray, environment_path: str, bake_results: list[FloatArray],
                        workload_fraction: float) -> PeerTiming:
    """Scales Cycles's time to the full workload and to bake's variance.

    `bake_results` holds bake's irradiance at `sensors` for two seeds. `sensors` is `workload_fraction` of the workload.
    """
    cycles = run_cycles(mesh, environment_path, sensors=sensors)
    is_lit = cycles["results"].max(axis=(0, 2)) > 0  # A sensor inside a solid is black, whereas bake moves its probe.
    cycles_results, lit_results = cycles["results"][:, is_lit], np.array(bake_results)[:, is_lit]
    check_agreement("mean irradiance", cycles_results.mean() / lit_results.mean() - 1, 0.1)
    return scale_to_equal_variance(cycles["seconds"] / workload_fraction, cycles_results, lit_results)


def time_cycles_prt() -> PeerTiming | None:
    """Uses a constant white environment, which both SH and Cycles represent exactly."""
    if not shutil.which("blender"):
        return None
    results = []
    for seed in (1, 2):
        capture_stdout(f"bake-prt mesh.obj --seed {seed} -q -o noise.glb")
        results.append(parse_array(capture_stdout("bake-eval noise.glb --env 1,1,1")))
    subsets = [vertices[::1 + len(vertices) // MAX_SENSOR_COUNT] for vertices in results]
    return time_cycles_sensors(read_mesh("mesh.obj"), subsets[0][:, :6], "", [vertices[:, 6:] for vertices in subsets],
                               len(subsets[0]) / len(results[0]))


def time_cycles_probes(scene_path: str, environment_path: str, grid: list[int]) -> PeerTiming | None:
    """Represents each probe by six sensors, one for each axis direction."""
    if not shutil.which("blender"):
        return None
    mesh = read_mesh(scene_path)
    centers = compute_cell_centers(mesh.positions.min(axis=0), mesh.positions.max(axis=0), grid)
    sampled_centers = np.random.default_rng(0).permutation(centers)[:MAX_SENSOR_COUNT // 6]
    sensors = np.array([[*center, *normal]
                        for center, normal in itertools.product(sampled_centers, [*np.eye(3), *-np.eye(3)])])
    queries, results = "\n".join(" ".join(map(str, sensor)) for sensor in sensors), []
    for seed in (1, 2):
        capture_stdout(f"bake-probes {scene_path} --env {environment_path} --grid {','.join(map(str, grid))} "
                       f"--seed {seed} -q -o noise.json")
        results.append(parse_array(capture_stdout("bake-eval noise.json", queries)))
    return time_cycles_sensors(mesh, sensors, environment_path, results, len(sampled_centers) / len(centers))


def get_camera_eye(settings: dict[str, Any], positions: FloatArray) -> FloatArray:
    """An orbiting camera fits the bounding sphere to the height of a landscape image."""
    if isinstance(settings["eye"], list):
        return np.array(settings["eye"])
    center = (positions.min(axis=0) + positions.max(axis=0)) / 2
    radius = np.linalg.norm(positions - center, axis=1).max()
    azimuth, elevation = np.radians(settings["orbit"])
    backward = np.array([np.cos(elevation) * np.sin(azimuth), np.sin(elevation), np.cos(elevation) * np.cos(azimuth)])
    eye: FloatArray = center + backward * radius / np.sin(np.radians(settings["fov"]) / 2) / settings["zoom"]
    return eye


def average_regions(image: FloatArray) -> FloatArray:
    """Returns the means of a 4 x 4 grid of regions."""
    return np.array([region.mean() for row in np.array_split(image, 4) for region in np.array_split(row, 4, axis=1)])


def time_cycles_render(scene_path: str, environment_path: str, flags: str) -> PeerTiming | None:
    """Uses bake-render's default camera. Variances are relative to each pixel's radiance, as --noise is."""
    if not shutil.which("blender"):
        return None
    for seed in (1, 2):
        capture_stdout(f"bake-render {scene_path} --env {environment_path} {flags} --seed {seed} -q -o {seed}.exr")
    mesh, settings = read_mesh(scene_path), json.loads(capture_stdout("bake-info --json 1.exr"))["settings"]
    cycles = run_cycles(mesh, environment_path, bake_images=["1.exr", "2.exr"], sample_count=RENDER_SAMPLE_COUNT,
                        eye=get_camera_eye(settings, mesh.positions), orbit=settings["orbit"],
                        field_of_view=settings["fov"])
    cycles_mean, bake_mean = cycles["results"].mean(axis=0), cycles["bake_images"].mean(axis=0)
    check_agreement("mean radiance", cycles_mean.mean() / bake_mean.mean() - 1, 0.02)
    region_errors = np.abs(average_regions(cycles_mean - bake_mean))
    check_agreement("the regions of the image", region_errors.mean() / bake_mean.mean(), 0.03)
    reference = (cycles_mean + bake_mean).mean(axis=2, keepdims=True) / 2 + 0.01 * bake_mean.mean()
    return scale_to_equal_variance(cycles["seconds"], cycles["results"] / reference, cycles["bake_images"] / reference)
