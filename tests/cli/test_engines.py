"""Renders baked files in real engines under headless Chromium, and parses them with third-party readers."""
import base64
import functools
import http.server
import json
import os
import re
import shutil
import subprocess
import threading
import zlib
from pathlib import Path

import numpy as np

from gltf_builder import build_animated_scene
from support import (AXES, AXIS_COLORS, BUILD_DIRECTORY, SOURCE_DIRECTORY, ToolTestCase, make_box_obj,
                     make_latlong_directions, make_sphere_obj, normalize, read_image, read_ktx2_level,
                     sample_axis_environment, srgb_to_linear, write_image)
from test_scene import QUADRANT_TEXTURE, TEXTURED_FLOOR_OBJ

ENGINES_DIRECTORY = SOURCE_DIRECTORY / "examples/engines"
EYE_POSITIONS = 11 * normalize(AXES + [0.08, 0.1, 0.12])
MIRROR_CENTER, ROUGH_CENTER, DIFFUSE_CENTER = np.outer([-1.6, 0, 1.6], np.ones(3))
BABYLON_IRRADIANCE_WEIGHT = 0.25  # Babylon.js mixes irradiance into the specular term with weight alpha = 0.5^2.


def run_node_script(script, *arguments):
    return subprocess.run(["node", SOURCE_DIRECTORY / "tests/browser" / script, *arguments],
                          check=True, stdout=subprocess.PIPE,
                          env={**os.environ, "NODE_PATH": str(ENGINES_DIRECTORY / "node_modules")}).stdout


def integrate_ggx_lobe(normal, roughness):
    """Returns the reference prefiltered radiance of the axis environment, by brute-force quadrature."""
    directions = make_latlong_directions(128)
    cosine, alpha = np.maximum(directions @ normal, 0), roughness ** 2
    weight = cosine / ((1 + cosine) / 2 * (alpha ** 2 - 1) + 1) ** 2 * np.hypot(directions[..., 0], directions[..., 2])
    return np.tensordot(weight, sample_axis_environment(directions), 2) / weight.sum()


def sample_screenshot(image, eye, point):
    """Returns the mean of the 3 x 3 pixels at the projection of `point`, for a camera at `eye` facing the origin."""
    forward = normalize(-eye)
    right = normalize(np.cross(forward, [0, 1, 0]))
    offset = np.array([right, np.cross(forward, right)]) @ (point - eye) / (forward @ (point - eye))
    x, y = (300 + 300 * offset / np.tan(np.radians(20))).astype(int)
    return image[y - 1:y + 2, x - 1:x + 2].mean((0, 1))


class QuietRequestHandler(http.server.SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


class EngineTest(ToolTestCase):
    def capture_screenshots(self, url_prefix):
        write_image("sky.exr", sample_axis_environment(make_latlong_directions(512)))
        Path("mesh.obj").write_text(make_box_obj([-1, -1, -1], [1, 1, 1]))
        for entry in ENGINES_DIRECTORY.iterdir():
            if entry.name != "baked":
                Path(entry.name).symlink_to(entry)
        subprocess.run(["make", "-s", f"BIN={BUILD_DIRECTORY}/bin", "ENV=sky.exr", "MESH=mesh.obj"], check=True,
                       capture_output=True)
        handler = functools.partial(QuietRequestHandler, directory=Path.cwd())
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler)
        threading.Thread(target=server.serve_forever).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        run_node_script(
            "screenshots.cjs", shutil.which("chromium"),
            *(f"http://127.0.0.1:{server.server_port}/{url_prefix}eye={x},{y},{z}" for x, y, z in EYE_POSITIONS))
        return [read_image(f"{index}.png") for index in range(6)]

    def assert_spheres_match_reference(self, images, irradiance_weight=0):
        """At normal incidence, a white sphere reflects the environment prefiltered for its roughness."""
        errors = {"background": [], "mirror": [], "mirror oblique": [], "rough": [], "diffuse": []}
        for index, (eye, image) in enumerate(zip(EYE_POSITIONS, images)):
            errors["background"].append(sample_screenshot(image, eye, 2.5 * normalize(np.cross(eye, [1, 1, 1])))
                                        - AXIS_COLORS[(index + 3) % 6])
            errors["mirror"].append(sample_screenshot(image, eye, MIRROR_CENTER + normalize(eye - MIRROR_CENTER))
                                    - AXIS_COLORS[index])
            for axis_index in [axis_index for axis_index in range(6) if axis_index % 3 != index % 3]:
                point = MIRROR_CENTER + normalize(normalize(eye - MIRROR_CENTER) + AXES[axis_index])
                errors["mirror oblique"].append(sample_screenshot(image, eye, point) - AXIS_COLORS[axis_index])
            for name, center, roughness in [("rough", ROUGH_CENTER, 0.5), ("diffuse", DIFFUSE_CENTER, 1)]:
                normal = normalize(eye - center)
                expected = ((1 - irradiance_weight) * integrate_ggx_lobe(normal, roughness)
                            + irradiance_weight * integrate_ggx_lobe(normal, 1))
                errors[name].append(sample_screenshot(image, eye, center + normal) - expected)
        print(self.id(), {name: round(float(np.abs(values).max()), 3) for name, values in errors.items()})
        for name, values in errors.items():
            with self.subTest(name):
                self.assert_close(values, 0, 0.03 if name in ("rough", "diffuse") else 0.02)

    def test_threejs_render_matches_reference(self):
        self.assert_spheres_match_reference(
            [srgb_to_linear(image) for image in self.capture_screenshots("three.html?")])

    def test_threejs_prt_relighting_matches_bake_eval(self):
        images = self.capture_screenshots("three-prt.html?turn=90&")
        vertices = self.run_eval("baked/mesh.prt.glb", "--env", "sky.exr", "--exposure", -1, "--rotate", 90)
        for image, axis in zip(images, AXES):
            self.assert_close(srgb_to_linear(image[300, 300]), 0.8 * vertices[np.argmax(vertices[:, 3:6] @ axis), 6:],
                              0.005)

    def test_filament_render_matches_reference(self):
        self.assert_spheres_match_reference(
            [srgb_to_linear(image) for image in self.capture_screenshots("filament.html?")])

    def test_babylon_right_handed_render_matches_reference(self):
        self.assert_spheres_match_reference(
            [image ** 2.2 for image in self.capture_screenshots("babylon.html?")], BABYLON_IRRADIANCE_WEIGHT)

    def test_babylon_left_handed_render_matches_reference(self):
        self.assert_spheres_match_reference(
            [image ** 2.2 for image in self.capture_screenshots("babylon.html?left-handed&")],
            BABYLON_IRRADIANCE_WEIGHT)

    def test_split_sum_lut_matches_threejs_builtin_lut(self):
        source = (ENGINES_DIRECTORY / "node_modules/three/src/renderers/shaders/DFGLUTData.js").read_text()
        threejs_lut = np.array([int(literal, 16) for literal in re.findall(r"0x[0-9a-f]{4}", source)], "u2").view("f2")
        self.run_tool("lut", "split-sum", "--target", "threejs", "--size", 16, "-o", "table.ktx2")
        mu = np.repeat((np.arange(16) + 0.5) / 16, 32)
        # threejs_lut is a Monte Carlo estimate. At grazing angles it underestimates the integral by about 0.0005 / mu.
        self.assert_close((read_ktx2_level("table.ktx2", 0, "f2") - threejs_lut) / (0.002 + 0.0005 / mu), 0, 1)

    def test_ktx_parse_reads_every_pixel_format(self):
        formats = {"rgba16f": (97, 8, [(0, 15), (16, 15), (32, 15), (48, 15)]),
                   "rgba32f": (109, 16, [(0, 31), (32, 31), (64, 31), (96, 31)]),
                   "r11g11b10f": (122, 4, [(0, 10), (11, 10), (22, 9)]),
                   "rgb9e5": (123, 4, [(0, 8), (27, 4), (9, 8), (27, 4), (18, 8), (27, 4)])}
        self.write_linear_environment("sky.hdr")
        for name, (vk_format, texel_bytes, expected_samples) in formats.items():
            containers = {}
            for scheme in ["none", "zlib"]:
                self.run_tool("ibl", "sky.hdr", "--size", 20, "--format", name, "--compress", scheme, "-o", "cube.ktx2")
                container = containers[scheme] = json.loads(run_node_script("inspect.cjs", "cube.ktx2"))
                descriptor = container["dataFormatDescriptor"][0]
                self.assertEqual([container[key] for key in ("vkFormat", "pixelWidth", "pixelDepth", "faceCount")],
                                 [vk_format, 20, 0, 6])
                self.assertEqual([(sample["bitOffset"], sample["bitLength"]) for sample in descriptor["samples"]],
                                 expected_samples)
                self.assertEqual([descriptor["transferFunction"], descriptor["bytesPlane"][0]], [1, texel_bytes])
                self.assertEqual(list(container["keyValue"]), sorted(container["keyValue"]))
                self.assertEqual(json.loads(container["keyValue"]["bake"])["kind"], "prefiltered-cube")
            uncompressed = [base64.b64decode(level) for level in containers["none"]["levels"]]
            self.assertEqual([len(level) for level in uncompressed],
                             [6 * texel_bytes * size * size for size in (20, 10, 5, 2, 1)])
            self.assertEqual([zlib.decompress(base64.b64decode(level)) for level in containers["zlib"]["levels"]],
                             uncompressed)

    def test_gltf_validator_accepts_every_glb_kind(self):
        write_image("paint.tga", QUADRANT_TEXTURE, "uint8")
        write_image("alpha.jpg", QUADRANT_TEXTURE, "uint8")
        Path("floor.mtl").write_bytes(b"newmtl paint\nmap_Kd paint.tga\nmap_d alpha.jpg\nKe 9 3 1\nmap_Ke alpha.jpg\n")
        latin1_sphere = make_sphere_obj([0, 0.5, 0], 0.4, 12, "caf\xe9").encode("latin-1")
        Path("scene.obj").write_bytes(TEXTURED_FLOOR_OBJ.encode() + latin1_sphere)
        build_animated_scene().write()
        for arguments in [("prt",), ("prt", "--env", "9,1,1"), ("prt", "--normals", "smooth", "--up", "z"),
                          ("prt", "--glossy", "--max-edge", 0.1), ("wavelet",), ("prt", "--glossy", "--error", 0)]:
            self.run_tool(*arguments, "scene.obj", "-o", "out.glb")
            issues = json.loads(run_node_script("inspect.cjs", "out.glb"))
            self.assertEqual((issues["numErrors"], issues["numWarnings"]), (0, 0), issues["messages"])
            self.run_tool(*arguments, "scene.gltf", "-o", "out.glb")
            issues = json.loads(run_node_script("inspect.cjs", "out.glb"))
            self.assertEqual(issues["numErrors"], 0, issues["messages"])
