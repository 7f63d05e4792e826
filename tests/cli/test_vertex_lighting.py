"""What PRT and wavelet bakes share: adaptive subdivision, enclosed vertices, the constant light and the size limit."""
import json
import resource
from pathlib import Path

import numpy as np

from support import FLOOR_OBJ, GlbReader, ToolTestCase, make_box_obj, make_sphere_obj, read_image, write_gltf

BAKERS = [("prt",), ("prt", "--glossy", "--bands", 3, "--error", 0), ("wavelet", "--size", 32)]


def make_grid_obj(half_size, cell_count=1):
    """Returns a floor at y = 0 that faces up."""
    coordinates, stride = np.linspace(-half_size, half_size, cell_count + 1), cell_count + 1
    first_corners = [z * stride + x - stride ** 2 for z in range(cell_count) for x in range(cell_count)]
    return ("o floor\n" + "".join(f"v {x} 0 {z}\n" for z in coordinates for x in coordinates)
            + "".join(f"f {i} {i + stride} {i + stride + 1} {i + 1}\n" for i in first_corners))


def compute_form_factor(x, z, low, high, height):
    """Returns the form factor from a point on the floor to the parallel rectangle from `low` to `high` in (x, z)."""
    def integrate_to_corner(a, b):
        a_distance, b_distance = np.hypot(a, height), np.hypot(b, height)
        return (a / a_distance * np.arctan(b / a_distance) + b / b_distance * np.arctan(a / b_distance)) / (2 * np.pi)

    return sum(x_sign * z_sign * integrate_to_corner(corner_x - x, corner_z - z)
               for x_sign, corner_x in [(-1, low[0]), (1, high[0])]
               for z_sign, corner_z in [(-1, low[1]), (1, high[1])])


def write_lit_scene(light, height=0.5):
    """Writes the floor below a light that points down."""
    node = {"translation": [0.3, height, 0.1], "rotation": [-0.5 ** 0.5, 0, 0, 0.5 ** 0.5],
            "extensions": {"KHR_lights_punctual": {"light": 0}}}
    return write_gltf([{"mesh": 0}, node], extensions={"KHR_lights_punctual": {"lights": [light]}},
                      extensionsUsed=["KHR_lights_punctual"])


def sample_square(center, half_size):
    return (center + np.random.default_rng(1).uniform(-half_size, half_size, (300, 2))).T


class VertexLightingTest(ToolTestCase):
    def interpolate_floor(self, environment, x, z):
        """Returns the red channel at points of the first primitive of out.glb, as a rasterizer would."""
        glb = GlbReader("out.glb")
        primitive = glb.primitives[0]
        indices = glb.read_accessor(primitive["indices"]).reshape(-1, 3)
        if "rows" in primitive["extensions"]["BAKE_transport"]:
            indices = glb.read_accessor(primitive["extensions"]["BAKE_transport"]["rows"])[indices, 0]
        corners = self.run_eval("out.glb", "--env", environment)[indices]
        matrices = np.stack([corners[..., 0], corners[..., 2], np.ones(indices.shape)], 1)
        weights = np.linalg.inv(matrices) @ np.stack([x, z, np.ones_like(x)])
        triangles = weights.min(1).argmax(0)
        return (weights[triangles, :, np.arange(len(x))] * corners[triangles, :, 6]).sum(1)

    def test_coarse_floor_holds_the_shadow_of_a_table(self):
        x, z = sample_square([1.7, 0.6], 2)
        for half_size, bakers in [(5, BAKERS), (500, BAKERS[:1])]:
            Path("scene.obj").write_text(make_grid_obj(half_size) + make_box_obj([0.7, 0.7, -0.4], [2.7, 0.701, 1.6]))
            for baker in bakers:
                self.run_tool(*baker, "scene.obj", "--bounces", 0, "--only", "floor", "-o", "out.glb")
                self.assert_close(self.interpolate_floor("1,1,1", x, z),
                                  1 - compute_form_factor(x, z, [0.7, -0.4], [2.7, 1.6], 0.7), 0.04)

    def test_subdivision_appends_vertices_and_none_keeps_the_topology(self):
        Path("scene.obj").write_text(FLOOR_OBJ + make_box_obj([-0.3, 0.2, -0.3], [0.3, 0.5, 0.3]))
        positions = {}
        for mode in ["none", "auto"]:
            self.run_tool("prt", "scene.obj", "--only", "floor", "--samples", 1, "--max-edge", mode, "-o", "out.glb")
            positions[mode] = GlbReader("out.glb").read_attribute("POSITION")
        self.assertGreater(len(positions["auto"]), 20)
        self.assert_close(positions["auto"][:4], positions["none"], 0)
        self.run_tool("prt", "scene.obj", "--samples", 1, "--max-edge", 0.5, "-o", "out.glb")
        self.assertEqual(self.read_info("out.glb")["settings"]["max-edge"], 0.5)
        self.run_tool("prt", "scene.obj", "--max-edge", "fine", "-o", "out.glb",
                      expected_status=2, expected_stderr="auto or none")

    def test_uniformly_lit_mesh_is_not_subdivided_and_has_no_constant_light(self):
        for distance in [0, 3000]:
            write_gltf([{"mesh": 0, "rotation": [0.2, 0.4, 0.4, 0.8], "translation": [distance, 0.3, distance]}])
            self.run_tool("prt", "scene.gltf", "-o", "out.glb")
            info = self.read_info("out.glb")
            self.assertEqual((info["triangles"], info["constant_light"]), (2, False))

    def test_vertex_inside_or_on_the_side_of_a_post_is_sampled_beside_it(self):
        for low_x in [-0.3, 0]:
            Path("scene.obj").write_text(make_grid_obj(1, 2) + make_box_obj([low_x, -1, -50], [0.3, 100, 50]))
            for baker in BAKERS:
                self.run_tool(*baker, "scene.obj", "--only", "floor", "--bounces", 0, "--max-edge", "none",
                              "-o", "out.glb")
                self.assert_close(self.run_eval("out.glb", "--env", "1,1,1")[:, 6:], 0.5, 0.03)

    def test_underside_just_above_a_large_ground_sees_no_environment(self):
        box_obj = make_box_obj([-0.2, 0.02, -0.2], [0.2, 0.05, 0.2]).replace("o box\n", "")
        Path("scene.obj").write_text(make_grid_obj(500) + box_obj)
        for baker in BAKERS[::2]:
            self.run_tool(*baker, "scene.obj", "--bounces", 0, "--max-edge", "none", "-o", "out.glb")
            vertices = self.run_eval("out.glb", "--env", "1,1,1")
            self.assert_close(vertices[vertices[:, 4] < -0.9, 6:], 0, 1e-3)

    def test_point_light_follows_the_inverse_square_law_between_vertices(self):
        x, z = sample_square([0, 0], 1)
        expected = 2 * 0.5 / np.pi / ((x - 0.3) ** 2 + 0.25 + (z - 0.1) ** 2) ** 1.5
        for baker in [*BAKERS, ("prt", "--unshadowed")]:
            self.run_tool(*baker, write_lit_scene({"type": "point", "intensity": 2}), "-o", "out.glb",
                          expected_stderr="constant light")
            self.assert_close((self.interpolate_floor("1,1,1", x, z) - 1) / expected, 1, 0.1)

    def test_narrow_spot_light_between_vertices_is_found(self):
        spot = {"type": "spot", "intensity": 1, "spot": {"innerConeAngle": 0.04, "outerConeAngle": 0.05}}
        self.run_tool("prt", write_lit_scene(spot, 1), "-o", "out.glb")
        self.assert_close(self.interpolate_floor("0,0,0", np.array([0.3, 0.4]), np.array([0.1, 0.1])),
                          [1 / np.pi, 0], 0.005)

    def test_emissive_panel_matches_its_form_factor(self):
        Path("m.mtl").write_text("newmtl panel\nKd 0 0 0\nKe 1 1 1\n")
        Path("scene.obj").write_text("mtllib m.mtl\n" + make_grid_obj(2) + "o panel\nusemtl panel\n"
                                     "v 0 1 0\nv 1 1 0\nv 1 1 1\nv 0 1 1\nf -4 -3 -2 -1\n")
        x, z = sample_square([0, 0], 2)
        for baker in [*BAKERS, ("prt", "--unshadowed")]:
            self.run_tool(*baker, "scene.obj", "--only", "floor", "-o", "out.glb")
            self.assert_close(self.interpolate_floor("0,0,0", x, z), compute_form_factor(x, z, [0, 0], [1, 1], 1),
                              0.015)

    def test_emissive_cavity_matches_the_geometric_series(self):
        Path("m.mtl").write_text("newmtl wall\nKd 0.5 0.25 0\nKe 1 1 1\n")
        Path("scene.obj").write_text("mtllib m.mtl\nusemtl wall\n" + make_box_obj([0, 0, 0], [1, 1, 1]))
        for baker in BAKERS[::2]:
            for bounce_flags, expected in [((), [2, 4 / 3, 1]), (("--bounces", 1), [1.5, 1.25, 1])]:
                self.run_tool(*baker, "scene.obj", "--normals", "flip", "--max-edge", "none", "--samples", 8192,
                              *bounce_flags, "-o", "out.glb")
                self.assert_close(self.run_eval("out.glb", "--env", "0,0,0")[:, 6:], expected, 0.03)

    def test_every_lit_result_includes_the_sun_unless_it_is_left_out(self):
        Path("floor.obj").write_text(FLOOR_OBJ)
        sun_flags, expected = ("--sun", "3,4,0", "--sun-color", "3,2,1"), np.array([3, 2, 1]) * 0.8 / np.pi
        for baker in BAKERS:
            self.run_tool(*baker, "floor.obj", *sun_flags, "-o", "out.glb")
            self.assert_close(GlbReader("out.glb").read_attribute("_CONSTANT_LIGHT"), expected, 1e-5)
            eye_flags = ("--eye", "0,3,0") if "--glossy" in baker else ()
            self.assert_close(self.run_eval("out.glb", "--env", "1,1,1", *eye_flags)[:, 6:], 1 + expected, 0.01)
            self.assert_close(self.run_eval("out.glb", "--env", "1,1,1", "--no-constant-light")[:, 6:], 1, 0.01)
        for flags, is_red in [((), True), (("--no-constant-light",), False)]:
            self.run_tool("info", "out.glb", "--preview", "preview.png", *flags)
            pixels = read_image("preview.png")
            red, _, blue = pixels[pixels.shape[0] // 4, pixels.shape[1] // 2]
            self.assertEqual(red > blue + 0.02, is_red)
        self.run_tool("prt", "floor.obj", *sun_flags, "--env", "1,1,1", "-o", "out.glb")
        glb = GlbReader("out.glb")
        self.assert_close(glb.read_attribute("COLOR_0") * glb.metadata["color_scale"], 1 + expected, 1e-3)
        self.run_tool("prt", "out.glb", "-o", "again.glb")
        self.assertFalse(self.read_info("again.glb")["constant_light"])
        self.run_tool("wavelet", write_lit_scene({"type": "point"}), "--no-constant-light", "-o", "out.glb")
        self.assertFalse(self.read_info("out.glb")["constant_light"])

    def test_subdivision_and_constant_light_do_not_depend_on_threads_or_shards(self):
        Path("scene.obj").write_text(FLOOR_OBJ + make_box_obj([-0.2, -0.1, -0.2], [0.2, 0.5, 0.2]))
        for baker in BAKERS:
            arguments = (*baker, "scene.obj", "--sun", "1,2,3", "--samples", 16, "--bounces", 1)
            self.run_tool(*arguments, "--threads", 1, "-o", "unsharded.glb")
            for number in [1, 2]:
                self.run_tool(*arguments, "--threads", 3, "--shard", f"{number}/2", "-o", f"shard{number}")
            self.run_tool("merge", "shard2", "shard1", "-o", "merged.glb")
            self.assertTrue(Path("merged.glb").read_bytes() == Path("unsharded.glb").read_bytes(), baker)

    def test_glb_size_limit_is_checked_before_baking(self):
        cpu_limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_CPU, (60, 60))}
        expectations = {"expected_status": 1, "expected_stderr": "would have about", **cpu_limit}
        Path("sphere.obj").write_text(make_sphere_obj([0, 0, 0], 1, 300))
        self.run_tool("prt", "sphere.obj", "--glossy", "--bands", 8, "--error", 0, "--samples", 1 << 20,
                      "-o", "out.glb", **expectations)
        # One triangle, repeated without indices: 3 rows expand to 1.5 million vertices of 3 kB.
        positions = np.tile(np.eye(3, dtype="f4"), (500000, 1))
        positions.tofile("data.bin")
        Path("scene.gltf").write_text(json.dumps({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "NORMAL": 0}}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": len(positions), "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": positions.nbytes}],
            "buffers": [{"uri": "data.bin", "byteLength": positions.nbytes}]}))
        self.run_tool("prt", "scene.gltf", "--bands", 16, "--max-edge", "none", "-o", "out.glb", **expectations)
