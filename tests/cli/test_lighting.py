"""Imported lights and materials, tested through bake-render and bake-probes."""
import base64
import json
from pathlib import Path

import numpy as np

from support import (AXES, FLOOR_OBJ, ToolTestCase, decode_rgb9e5, make_box_obj, read_image, read_ktx2_level,
                     write_gltf, write_image)

DOWNWARD_ROTATION = [-0.5 ** 0.5, 0, 0, 0.5 ** 0.5]
CEILING_NODES = [{"mesh": 0, "translation": [0, 1, 0]}]
SMALL_GRID_FLAGS = ("--bounds=-1,-1,-1,1,1,1", "--grid", "2,3,4", "--samples", 1024)


def make_light_reference(light_index):
    return {"extensions": {"KHR_lights_punctual": {"light": light_index}}}


def make_constant_texture(color):
    path = Path(write_image("map.png", np.tile(color, (2, 2, 1)), "uint8", **{"oiio:UnassociatedAlpha": 1}))
    return {"textures": [{"source": 0}],
            "images": [{"uri": "data:image/png;base64," + base64.b64encode(path.read_bytes()).decode()}]}


class LightingTest(ToolTestCase):
    def render_radiance(self, *arguments, elevation=90, eye="0,0.5,0"):
        self.run_tool("render", *arguments, "--eye", eye, "--orbit", f"0,{elevation}", "--fov", 1, "--width", 2,
                      "--height", 2, "--samples", 4096, "-o", "out.exr")
        return read_image("out.exr").mean((0, 1))

    def test_render_reports_the_noise_that_it_reached(self):
        """Half of the paths pass through the black floor, so one path has a relative standard deviation of 1."""
        write_gltf([{"mesh": 0}], {"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 0.5]}, "alphaMode": "BLEND"})
        arguments = ("render", "scene.gltf", "--env", "1,1,1", "--eye", "0,0.1,0", "--orbit", "0,90", "--width", 40,
                     "--height", 40, "-o", "out.exr", "--report", "report.json")
        for flags, expected_noise, tolerance in [(("--samples", 100), 0.1, 0.01), (("--max-samples", 25), 0.2, 0.02),
                                                 (("--noise", 0.06), 0.055, 0.007)]:
            self.run_tool(*arguments, *flags)
            report = json.loads(Path("report.json").read_text())
            self.assert_close(report["errors"]["noise"], expected_noise, tolerance)
            self.assert_close(read_image("out.exr").std() / 0.5, expected_noise, tolerance)
        self.run_tool(*arguments, "--samples", 4, "--noise", 0.1, expected_status=2, expected_stderr="not both")

    def test_punctual_lights_use_gltf_units(self):
        lights = [{"type": "point", "intensity": 4 * np.pi, "color": [1, 0, 0], "range": 4},
                  {"type": "directional", "intensity": np.pi, "color": [0, 1, 0]},
                  {"type": "spot", "intensity": 4 * np.pi, "color": [0, 0, 1], "spot": {"outerConeAngle": 1}}]
        nodes = [{"mesh": 0},
                 {"name": "duplicate", "translation": [0, 2, 0], **make_light_reference(0)},
                 {"name": "duplicate", "translation": [0, 2, 0], "scale": [5, 5, 5], **make_light_reference(0)},
                 {"name": "sun", "rotation": DOWNWARD_ROTATION, **make_light_reference(1)},
                 {"translation": [0, 2, 0], "rotation": DOWNWARD_ROTATION, **make_light_reference(2)}]
        write_gltf(nodes, extensionsUsed=["KHR_lights_punctual"],
                   extensions={"KHR_lights_punctual": {"lights": lights}})
        self.assert_close(self.render_radiance("scene.gltf", "--albedo", 1), [2 * 15 / 16, 1, 1], 0.005)
        self.assert_close(self.render_radiance("scene.gltf", "--albedo", 1, "--exclude", "sun")[1], 0, 0)

    def test_emission_is_one_sided_and_scaled_by_strength_and_texture(self):
        material = {"emissiveFactor": [1, 0.5, 1], "emissiveTexture": {"index": 0},
                    "extensions": {"KHR_materials_emissive_strength": {"emissiveStrength": 40}}}
        write_gltf([{"mesh": 0}], material, extensionsUsed=list(material["extensions"]),
                   **make_constant_texture([1, 1, 0]))
        self.assert_close(self.render_radiance("scene.gltf"), [40, 20, 0], 1e-3)
        self.assert_close(self.render_radiance("scene.gltf", elevation=-90, eye="0,-1,0"), 0, 0)

    def test_alpha_mode_and_transmission_determine_transmittance(self):
        black = {"pbrMetallicRoughness": {"baseColorFactor": [0, 0, 0, 0.5], "baseColorTexture": {"index": 0}}}
        glass = {"pbrMetallicRoughness": {"baseColorFactor": [1, 0.5, 0, 1]},
                 "extensions": {"KHR_materials_transmission": {"transmissionFactor": 1}}}
        for material, expected in [(black, 0), ({**black, "alphaMode": "BLEND"}, 0.6), (glass, [1, 0.5, 0]),
                                   ({**black, "alphaMode": "MASK"}, 1),
                                   ({**black, "alphaMode": "MASK", "alphaCutoff": 0.3}, 0)]:
            write_gltf(CEILING_NODES, material, extensionsUsed=["KHR_materials_transmission"],
                       **make_constant_texture([1, 1, 1, 0.8]))
            self.assert_close(self.render_radiance("scene.gltf", "--env", "1,1,1", elevation=-90), expected, 0.015)

    def test_scene_without_lights_is_rejected_with_suggested_flags(self):
        Path("floor.obj").write_text(FLOOR_OBJ)
        self.run_tool("render", "floor.obj", "-o", "out.exr", expected_status=1, expected_stderr="--sun")
        self.run_tool("probes", "floor.obj", "-o", "out.json", expected_status=1, expected_stderr="--env")
        radiance = self.render_radiance("floor.obj", "--sun", "3,4,0", "--sun-color", "1,2,3")
        self.assert_close(radiance, np.arange(1, 4) * 0.64 / np.pi, 1e-4)

    def test_volume_with_only_invalid_probes_produces_a_warning(self):
        Path("box.obj").write_text(make_box_obj([-9, -9, -9], [9, 9, 9]))
        self.run_tool("probes", "box.obj", "--env", "1,1,1", *SMALL_GRID_FLAGS, "-q", "-o", "out.json",
                      expected_stderr="24 of 24 probes")

    def test_probe_grid_is_derived_from_spacing_or_default_count(self):
        Path("floor.obj").write_text(FLOOR_OBJ)
        self.run_tool("probes", "floor.obj", "--env", "1,1,1", "--spacing", 0.25, "--bands", 2, "-o", "out.json")
        self.assertEqual(self.read_info("out.json")["grid"], [8, 1, 8])
        self.run_tool("probes", "floor.obj", "--env", "1,1,1", "--samples", 1, "--bounces", 0, "-o", "out.json")
        self.assertNotIn("nested", self.read_info("out.json"))
        self.assert_close(self.run_eval("out.json", queries=[(0, 0, 0, 0, 1, 0)]), 1, 0.01)
        self.run_tool("probes", "floor.obj", "--env", "1,1,1", "--spacing", 1e-4, "-o", "out.json",
                      expected_status=2, expected_stderr="limit")

    def test_default_probes_resolve_a_shed_on_a_large_ground(self):
        """The shed is a roof 2 above the ground, on one wall. Only direct sunlight is baked."""
        Path("level.obj").write_text(make_box_obj([-200, -1, -200], [200, 0, 200])
                                     + make_box_obj([-3, 2, -3], [3, 2.2, 3]) + make_box_obj([-3, 0, -3], [3, 2, -2.8]))
        flags = ("level.obj", "--sun", "0,1,0", "--sun-color", "1,2,3", "--bounces", 0, "--samples", 1)
        self.run_tool("probes", *flags, "-o", "out.json", expected_stderr="grids")
        self.assertEqual(self.read_info("out.json")["version"], 2)
        light = self.run_eval("out.json", queries=[(x, 0, 0, 0, 1, 0) for x in (0, 2, 4, 150)])
        self.assert_close(light, np.outer([0, 0, 1, 1], [1, 2, 3]) / np.pi, 1e-3)
        self.run_tool("info", "out.json", "--preview", "out.png")
        self.run_tool("probes", *flags, "--target", "bevy", "-o", "bevy.ktx2")
        info = self.read_info("bevy.ktx2")
        self.assert_close(np.prod(info["grid"]), 4096, 2000)
        self.assert_close([info["low"][0], info["high"][0]], [-4, 4], 3)

    def bake_point_light_probes(self, *arguments, expected_stderr=""):
        write_gltf([{"mesh": 0, "translation": [0, 50, 0]}, {"translation": [2, 3, 4], **make_light_reference(0)}],
                   extensionsUsed=["KHR_lights_punctual"],
                   extensions={"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 1e8}]}})
        self.run_tool("probes", "scene.gltf", *SMALL_GRID_FLAGS, "--bounces", 0, *arguments,
                      expected_stderr=expected_stderr)

    def test_engine_probe_layouts_preserve_values_above_half_float_range(self):
        self.bake_point_light_probes("-o", "out.json")
        self.run_tool("info", "out.json", "--preview", "out.png")
        cells = np.array(list(np.ndindex(2, 3, 4)))
        centers = (cells + 0.5) / [2, 3, 4] * 2 - 1
        self.bake_point_light_probes("--target", "bevy", "-o", "bevy.ktx2", expected_stderr="intensity")
        bevy_texels = (decode_rgb9e5(read_ktx2_level("bevy.ktx2", 0, "u4")).reshape(12, 6, 2, 3)
                       * self.read_info("bevy.ktx2")["scale"])
        for index, normal in enumerate(AXES):
            expected = self.run_eval("out.json", queries=np.c_[centers, np.tile(normal, (24, 1))])
            self.assert_close(bevy_texels[cells[:, 2] + index % 3 * 4, cells[:, 1] + index // 3 * 3, cells[:, 0]],
                              expected, 1e4)

        self.bake_point_light_probes("--target", "threejs", "-o", "three.ktx2")
        blocks = read_ktx2_level("three.ktx2", 0, "f4").reshape(7, 6, 3, 2, 4)
        self.assert_close(blocks[:, [0, 5]], blocks[:, [1, 4]], 0)
        coefficients = blocks[:, cells[:, 2] + 1, cells[:, 1], cells[:, 0]].transpose(1, 0, 2).reshape(24, 28)
        to_light = [2, 3, 4] - centers
        distance = np.linalg.norm(to_light, axis=1, keepdims=True)
        # The linear band of the non-negative lobe (1 + cos)^2 is 0.75 of that of the clamped cosine.
        expected = np.c_[np.full(24, 0.282095),
                         0.75 * 0.488603 * to_light[:, [1, 2, 0]] / distance] * 1e8 / distance ** 2
        self.assert_close(coefficients[:, 0:12:3], expected, 3e3)

    def test_manifest_with_stale_sidecar_or_path_traversal_is_rejected(self):
        self.bake_point_light_probes("-o", "out.json")
        stale_records = Path("out.records.ktx2").read_bytes()
        self.bake_point_light_probes("-o", "out.json", "--window")
        Path("out.records.ktx2").write_bytes(stale_records)
        self.run_tool("info", "out.json", expected_status=1, expected_stderr="another bake")
        manifest = json.loads(Path("out.json").read_text())
        manifest["records"]["file"] = "../out.records.ktx2"
        Path("out.json").write_text(json.dumps(manifest))
        self.run_tool("info", "out.json", expected_status=1, expected_stderr="contains a directory")
