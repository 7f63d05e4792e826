"""Scene import, tested through bake-prt."""
import base64
import subprocess
from pathlib import Path

import numpy as np

from support import FLOOR_OBJ, ToolTestCase, make_box_obj, srgb_to_linear, write_gltf, write_image

# A downward-facing triangle of size 1e-5 at height 1e-3. The floor fills its hemisphere, and its shadow is negligible.
SENSOR_TEMPLATE = "o sensor\nv {x} 1e-3 {z}\nv {x1} 1e-3 {z}\nv {x} 1e-3 {z1}\nf -3 -2 -1\n"
TEXTURED_FLOOR_OBJ = ("mtllib floor.mtl\nusemtl paint\nvt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\n"
                      + FLOOR_OBJ.replace("-4 -3 -2 -1", "-4/1 -3/2 -2/3 -1/4"))
QUADRANT_TEXTURE = np.kron([[[1, 0, 0], [0, 1, 0]], [[0, 0, 1], [0.4, 0.4, 0.4]]], np.ones((16, 16, 1)))


def make_sensor_obj(x, z):
    return SENSOR_TEMPLATE.format(x=x, z=z, x1=x + 1e-5, z1=z + 1e-5)


class SceneTest(ToolTestCase):
    def bake_and_relight(self, *arguments, expected_stderr=""):
        """Returns a row of position, normal and irradiance / pi for each vertex, in a constant white environment."""
        self.run_tool("prt", *arguments, "-o", "out.glb", expected_stderr=expected_stderr)
        return self.run_eval("out.glb", "--env", "1,1,1")

    def measure_floor_albedo(self, *arguments, expected_stderr=""):
        return self.bake_and_relight(*arguments, "--only", "sensor*", expected_stderr=expected_stderr)[::3, 6:]

    def test_default_albedo_is_the_same_in_obj_and_gltf(self):
        Path("scene.obj").write_text(FLOOR_OBJ + make_sensor_obj(0, 0))
        self.assert_close(self.measure_floor_albedo("scene.obj"), 0.8, 0.003)
        self.assert_close(self.measure_floor_albedo(write_gltf([{"mesh": 0}, {"mesh": 1, "name": "sensor"}])),
                          0.8, 0.003)
        self.assert_close(self.measure_floor_albedo("scene.obj", "--albedo", 0.5), 0.5, 0.003)
        self.assert_close(self.measure_floor_albedo("scene.obj", "--bounces", 0), 0, 0.003)
        self.assert_close(self.measure_floor_albedo("scene.obj", "--unshadowed"), 1, 1e-5)
        self.assert_close(self.measure_floor_albedo("scene.obj", "--exclude", "floor"), 1, 1e-5)

    def test_obj_texture_modulates_indirect_light_and_is_a_dependency(self):
        Path("my maps").mkdir()
        write_image("my maps/paint.png", QUADRANT_TEXTURE, "uint8")
        Path("floor.mtl").write_text("newmtl paint\nmap_Kd my maps\\paint.png\n")
        Path("floor.obj").write_text(
            TEXTURED_FLOOR_OBJ + "".join(make_sensor_obj(x, z) for z in (-0.5, 0.5) for x in (-0.5, 0.5)))
        albedos = self.measure_floor_albedo("floor.obj", "--depfile", "out.d", "--samples", 4096)
        self.assert_close(albedos, srgb_to_linear(QUADRANT_TEXTURE[::16, ::16].reshape(4, 3)), 0.01)
        self.assert_close(self.measure_floor_albedo("floor.obj", "--albedo", 0.5), 0.5, 0.003)

        Path("Makefile").write_text("out.glb:\n\ttrue\n-include out.d\n")
        self.assertEqual(subprocess.run(["make", "-sq"]).returncode, 0)
        for name in ["floor.obj", "floor.mtl", "my maps/paint.png"]:
            self.assertEqual(subprocess.run(["make", "-sq", "-W", name]).returncode, 1, name)

        Path("my maps/paint.png").unlink()
        self.measure_floor_albedo("floor.obj", "--allow-missing-textures", expected_stderr="paint.png")
        Path("floor.mtl").unlink()
        self.assert_close(self.measure_floor_albedo("floor.obj", expected_stderr="floor.mtl"), 0.8, 0.003)

    def test_gltf_base_color_applies_texture_factor_and_uv_transform(self):
        write_image("my paint.png", QUADRANT_TEXTURE, "uint8")
        uv_transform = {"KHR_texture_transform": {"offset": [0.5, 0], "scale": [1, 0.5]}}
        nodes = [{"mesh": 0}, {"mesh": 1, "name": "sensor", "translation": [-0.5, 0, 0.5]}]
        for extensions, expected in [({}, [0, 0, 0.5]), (uv_transform, [0, 0.75, 0])]:
            material = {"pbrMetallicRoughness": {"baseColorFactor": [1, 0.75, 0.5, 1],
                                                 "baseColorTexture": {"index": 0, "extensions": extensions}}}
            write_gltf(nodes, material, textures=[{"source": 0}], images=[{"uri": "my%20paint.png"}],
                       extensionsUsed=list(extensions))
            self.assert_close(self.measure_floor_albedo("scene.gltf"), expected, 0.003)

    def test_data_uri_textures_are_decoded(self):
        for name, mime_type in [("paint.png", "image/png"), ("paint.jpg", "image/jpeg")]:
            data = base64.b64encode(Path(write_image(name, QUADRANT_TEXTURE, "uint8")).read_bytes()).decode()
            write_gltf([{"mesh": 0}, {"mesh": 1, "name": "sensor", "translation": [0.5, 0, -0.5]}],
                       {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}},
                       textures=[{"source": 0}], images=[{"uri": f"data:{mime_type};base64,{data}"}])
            self.assert_close(self.measure_floor_albedo("scene.gltf"), [0, 1, 0], 0.02)

    def test_nested_and_mirrored_nodes_are_transformed_and_selectable(self):
        write_gltf([{"name": "group", "translation": [0, 5, 0], "scale": [2, -2, 2], "children": [1]},
                    {"name": "Lid[1]", "mesh": 0, "translation": [3, 1, 0]}, {"name": "floor", "mesh": 0}])
        for flags in [("--only", "group"), ("--only", "Lid[1]"), ("--occluder", "fl*"), ("--exclude", "floor")]:
            vertices = self.bake_and_relight("scene.gltf", *flags)
            self.assert_close(vertices.mean(0)[:6], [6, 3, 0, 0, -1, 0], 1e-6)
            self.assertEqual(self.read_info("out.glb")["parts"], ["Lid[1]"])
        self.run_tool("prt", "scene.gltf", "--only", "unknown", "-o", "out.glb",
                      expected_status=2, expected_stderr="Lid[1], floor")
        self.run_tool("prt", "scene.gltf", "--exclude", "*", "-o", "out.glb",
                      expected_status=1, expected_stderr="no triangles")

    def test_undefined_material_uses_the_default_albedo(self):
        Path("some.mtl").write_bytes(b"newmtl my gray \r\nKd 0.6 0.6 0.6\r\n")
        for name, albedo in [("my gray", 0.6), ("typo", 0.8)]:
            Path("scene.obj").write_text(
                f"mtllib some.mtl\nmtllib gone.mtl\nusemtl {name}\n" + FLOOR_OBJ + make_sensor_obj(0, 0))
            self.assert_close(self.measure_floor_albedo("scene.obj", expected_stderr="gone.mtl"), albedo, 0.003)

    def test_large_scene_extent_does_not_affect_nearby_occlusion(self):
        occluder = FLOOR_OBJ.replace(" 0 ", " 0.1 ").replace("floor", "occluder")
        Path("wide.obj").write_text(
            FLOOR_OBJ + occluder + "o ground\nv -2e4 -1 2e4\nv 2e4 -1 2e4\nv 0 -1 -2e4\nf -3 -2 -1\n")
        self.assert_close(self.bake_and_relight("wide.obj", "--bounces", 0)[:4, 6:], 0.75, 0.01)

    def test_inverted_winding_produces_a_warning_and_normals_flip_corrects_it(self):
        Path("box.obj").write_text(make_box_obj([1, 0, 0], [0, 1, 1]))
        self.assert_close(self.bake_and_relight("box.obj", expected_stderr="--normals")[:, 6:], 0, 0)
        self.assert_close(self.bake_and_relight("box.obj", "--normals", "flip")[:, 6:], 1, 1e-5)

    def test_up_and_scale_flags_transform_vertices(self):
        Path("z.obj").write_text("v 0 0 100\nv 100 0 100\nv 0 100 100\nf 1 2 3\n")
        self.assert_close(self.bake_and_relight("z.obj", "--up", "z", "--scale", 0.01)[:, :6],
                          [[0, 1, 0, 0, 1, 0], [1, 1, 0, 0, 1, 0], [0, 1, -1, 0, 1, 0]], 1e-6)

    def test_baked_glb_round_trips_as_a_scene(self):
        Path("scene.obj").write_text(FLOOR_OBJ + make_sensor_obj(0, 0))
        expected = self.bake_and_relight("scene.obj")
        Path("out.glb").rename("first.glb")
        self.assert_close(self.bake_and_relight("first.glb"), expected, 1e-6)

    def test_sh_file_is_accepted_as_the_environment(self):
        Path("floor.obj").write_text(FLOOR_OBJ)
        self.bake_and_relight("floor.obj")
        self.run_tool("sh", self.write_linear_environment(), "-o", "sky.json")
        self.assert_close(self.run_eval("out.glb", "--env", "sky.json")[:, 6:], [1, 5 / 3, 1], 2e-4)
        self.run_tool("eval", "out.glb", expected_status=2, expected_stderr="--env")
