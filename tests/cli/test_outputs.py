"""Container formats, engine targets and secondary outputs, decoded independently of the project's readers."""
import json
import re
import struct
import subprocess
import time
from pathlib import Path

import numpy as np
import OpenImageIO as oiio

from support import (AXES, AXIS_COLORS, ToolTestCase, decode_rgb9e5, make_cube_directions, make_latlong_directions,
                     read_image, read_ktx2_level, sample_axis_environment, write_image)


def sample_cube_nearest(level, direction):
    """Returns the texel of the cube map mip level `level` that is nearest to `direction`."""
    texels = level.reshape(-1, 3)
    return texels[np.argmax(make_cube_directions(round((len(texels) / 6) ** 0.5)).reshape(-1, 3) @ direction)]


class OutputTest(ToolTestCase):
    def test_bevy_cube_maps_follow_bevy_lookup_conventions(self):
        """Bevy negates z before every lookup, uses lod = (levels - 1) r, and reads the diffuse cube map as E / pi."""
        write_image("sky.exr", sample_axis_environment(make_latlong_directions(128)))
        self.run_tool("ibl", "sky.exr", "--target", "bevy", "-o", "specular.ktx2", "--irradiance", "diffuse.ktx2",
                      "--skybox", "skybox.ktx2")
        form_factor = 0.5541  # From the cube's center to the face that the normal points at.
        for index, axis in enumerate(AXES):
            adjacent_sum = AXIS_COLORS.sum(0) - AXIS_COLORS[index] - AXIS_COLORS[(index + 3) % 6]
            diffuse = form_factor * AXIS_COLORS[index] + (1 - form_factor) / 4 * adjacent_sum
            for name, level, expected, tolerance in [("specular", 0, AXIS_COLORS[index], 0.002),
                                                     ("skybox", 0, AXIS_COLORS[index], 0.002),
                                                     ("diffuse", 0, diffuse, 0.02), ("specular", 5, diffuse, 0.07)]:
                texels = decode_rgb9e5(read_ktx2_level(f"{name}.ktx2", level, "u4"))
                self.assert_close(sample_cube_nearest(texels, axis * [1, 1, -1]), expected, tolerance)
        self.assert_close(self.read_info("specular.ktx2")["roughness"], np.arange(6) / 5, 1e-6)

    def test_one_run_writes_a_consistent_output_set_for_every_target(self):
        self.write_linear_environment()
        for target, extension in [("none", "ktx2"), ("threejs", "ktx2"), ("bevy", "dds"), ("filament", "ktx"),
                                  ("babylon", "dds"), ("gltf", "ktx2")]:
            names = [f"{name}.{extension}" for name in ("cube", "diffuse", "skybox")] + ["sh.json"]
            result = self.run_tool("ibl", "sky.exr", "--target", target, "--size", 64, "-o", names[0],
                                   "--irradiance", names[1], "--skybox", names[2], "--sh", names[3])
            self.assertNotIn("warning", result.stderr)
            self.assert_close(self.run_eval(names[0], queries=np.c_[AXES, np.zeros(6)]), 1 + AXES, 0.02)
            self.assert_close(self.run_eval(names[2], queries=AXES), 1 + AXES, 0.02)
            for name in (names[1], names[3]):
                self.assert_close(self.run_eval(name, queries=AXES), 1 + AXES * 2 / 3, 0.02)
            self.assertEqual(len({self.read_info(name)["settings"]["set"] for name in names}), 1)
        self.run_tool("ibl", "1,1,1", "--target", "babylon", "-o", "cube.ktx2", expected_stderr="does not read .ktx2")
        self.run_tool("ibl", "sky.exr", "-o", "cube.ktx2", "--skybox", "skybox.ktx2", "--skybox-blur", 1)
        self.assert_close(self.run_eval("skybox.ktx2", queries=AXES), 1 + AXES * 2 / 3, 0.005)

    def test_failure_of_one_output_preserves_all_existing_outputs(self):
        Path("cube.ktx2").write_text("old")
        self.run_tool("ibl", "1e5,0,0", "--size", 4, "--format", "rgb9e5", "-o", "cube.ktx2", "--sh", "sh.json",
                      expected_status=1)
        self.run_tool("ibl", "1,1,1", "-o", "cube.ktx2", "--skybox", "./cube.ktx2",
                      expected_status=2, expected_stderr="two outputs")
        self.assertEqual([(path.name, path.read_text()) for path in Path().iterdir()], [("cube.ktx2", "old")])

    def test_overflow_conserves_sun_energy_and_direction_in_every_pixel_format(self):
        pixels = np.ones((64, 128, 3))
        pixels[20, 30] = [3e6, 2e6, 1e6]
        expected = self.bake_sh(write_image("sun.exr", pixels), "--bands", 2)
        for name, pixel_format in [("a.ktx2", "rgb9e5"), ("a.dds", "r11g11b10f"), ("a.ktx", "rgba16f"),
                                   ("a.exr", "rgba16f"), ("a_px.exr", "rgba16f")]:
            self.run_tool("ibl", "sun.exr", "--size", 64, "--format", pixel_format, "-o", name)
            actual = self.bake_sh(name, "--bands", 2)
            self.assert_close(actual[0] / expected[0], 1, 0.01)
            self.assert_close(actual[1:] / actual[0], expected[1:] / expected[0], 3 ** 0.5 / 64)  # Half a texel.

    def test_dds_is_face_major_and_sets_cube_map_flags(self):
        self.run_tool("ibl", self.write_linear_environment(), "--size", 4, "--format", "rgba32f", "-o", "cube.dds")
        data = Path("cube.dds").read_bytes()
        self.assertEqual((data[:4], data[84:88]), (b"DDS ", b"DX10"))
        self.assertEqual(struct.unpack_from("<2I", data, 108), (0x401008, 0xFE00))
        self.assertEqual(struct.unpack_from("<4I", data, 128), (2, 3, 4, 1))
        faces = np.frombuffer(data, "f4", 6 * 21 * 4, 148).reshape(6, 21, 4)
        self.assert_close(faces[:, :16, :3], 1 + make_cube_directions(4).reshape(6, 16, 3), 0.03)
        self.assert_close(faces[:, 20, :3], 1 + make_cube_directions(1).reshape(6, 3) * 2 / 3, 0.005)

    def test_exr_output_writes_images_for_each_mip_level(self):
        self.run_tool("ibl", self.write_linear_environment(), "--size", 32, "--levels", 2, "-o", "map.exr",
                      expected_stderr="1 more")
        self.assert_close(read_image("map.exr"), 1 + make_latlong_directions(64), 0.04)
        self.assert_close(read_image("map_m1.exr"), 1 + make_latlong_directions(32) * 2 / 3, 0.01)
        self.run_tool("ibl", "sky.exr", "--size", 32, "--levels", 2, "-o", "map_px.exr", expected_stderr="11 more")
        self.assert_close(read_image("map_ny_m1.exr"), 1 + make_cube_directions(16)[3] * 2 / 3, 0.005)
        self.assertEqual([self.read_info("map_ny_m1.exr")[key] for key in ("picture", "level")], ["-Y", 1])

    def test_lut_values_match_in_every_container(self):
        self.run_tool("lut", "split-sum", "--size", 8, "--format", "rg32f", "-o", "table.ktx2")
        expected = read_ktx2_level("table.ktx2", 0, "f4").reshape(8, 8, 2)
        for name, tolerance in [("table.exr", 5e-4), ("table.png", 1e-5), ("table.dds", 5e-4), ("table.ktx", 5e-4)]:
            self.run_tool("lut", "split-sum", "--size", 8, "-o", name)
            self.assert_close(self.run_eval(name, queries=[(3 / 16, 9 / 16)]), expected[4, 1], tolerance)
            if name.endswith(("exr", "png")):
                self.assert_close(read_image(name)[..., :2], expected, tolerance)
        self.assertEqual(oiio.ImageInput.open("table.png").spec().format, oiio.UINT16)
        self.assertNotRegex(Path("table.png").read_bytes(), rb"sRGB|gAMA|iCCP")
        for pixel_format, conversion, dtype in [("rg32f", "%.9g", "f4"), ("rg16f", "%d", "u2")]:
            self.run_tool("lut", "split-sum", "--size", 8, "--format", pixel_format, "-o", "2 odd*.h")
            Path("use.c").write_text('#include "2 odd*.h"\n#include <stdio.h>\nint main(void) {'
                                     "for (int i = 0; i < bake_2_odd_width * bake_2_odd_height * 2; i++)"
                                     f'printf("{conversion} ", bake_2_odd[i]); }}')
            subprocess.run(["cc", "-Wall", "-Werror", "use.c", "-o", "use"], check=True)
            values = np.array(subprocess.check_output("./use").split(), float).astype(dtype)
            self.assert_close(values.view("f2" if dtype == "u2" else "f4"), expected.ravel(), 5e-4)

    def test_images_contain_no_timestamp(self):
        for name in ["table.exr", "table.png"]:
            self.run_tool("lut", "split-sum", "--size", 4, "-o", name)
            self.assertNotIn(time.strftime("%Y:").encode(), Path(name).read_bytes())
            # PNG stores the time in a binary tIME chunk, which OpenImageIO also reports as DateTime.
            self.assertEqual(oiio.ImageInput.open(name).spec().get_string_attribute("DateTime"), "")

    def test_lut_axes_and_channels_follow_the_target(self):
        def bake_lut_channels(*arguments):
            self.run_tool("lut", "split-sum", "--size", 8, "--format", "rgba32f", "-o", "table.ktx2", *arguments)
            return read_ktx2_level("table.ktx2", 0, "f4").reshape(8, 8, 4)[..., :3].transpose(2, 0, 1)

        scale, bias, _ = bake_lut_channels()
        sheen = bake_lut_channels("--lobe", "charlie").sum(0)
        for target, expected in [("bevy", [scale, bias]), ("threejs", [scale.T, bias.T]), ("gltf", [scale, bias]),
                                 ("filament", [bias, scale + bias, sheen]), ("babylon", [bias, scale + bias, sheen])]:
            self.assert_close(bake_lut_channels("--target", target)[:len(expected)], expected, 1e-6)
            self.assert_close(self.run_eval("table.ktx2", queries=[(3 / 16, 9 / 16)])[0, :2],
                              [scale[4, 1], bias[4, 1]], 1e-6)
        self.assertGreater(np.abs(bake_lut_channels("--masking", "schlick")[0] - scale).max(), 0.1)
        # Sheen alpha is 9/16 at roughness 9/16 for --target gltf (alpha = r), and at roughness 3/4 by default (r^2).
        gltf_sheen = bake_lut_channels("--target", "gltf")[2, 4, 3]
        self.run_tool("lut", "split-sum", "--lobe", "charlie", "-o", "table.ktx2")
        self.assert_close(self.run_eval("table.ktx2", queries=[(7 / 16, 3 / 4)]).sum(), gltf_sheen, 1e-3)

    def test_sh_reports_truncation_error_and_windowing_removes_ringing(self):
        """With 3 bands, a delta light's irradiance is 17/16 at 0 degrees, 3/32 at 90, 1/16 at 180; the mean is 1/4."""
        pixels = np.zeros((256, 512, 3))
        pixels[0] = 1e4
        write_image("delta.exr", pixels)
        self.run_tool("sh", "delta.exr", "-o", "sky.json", expected_stderr="irradiance error")
        self.assert_close(self.read_info("sky.json")["irradiance_error"]["worst"], 3 / 8, 0.01)
        self.bake_sh(self.write_linear_environment())
        self.assert_close(self.read_info("sky.json")["irradiance_error"]["rms"], 0, 0.002)
        normals = [(np.sin(angle), np.cos(angle), 0) for angle in np.linspace(0, np.pi, 200)]
        window_strengths = []
        for flags in [("--window", "irradiance"), ("--window", "auto", "--irradiance"), ("--window", "auto")]:
            self.bake_sh("delta.exr", *flags)
            window_strengths.append(self.read_info("sky.json")["window"])
        self.assertTrue(0 < window_strengths[0] == window_strengths[1] < window_strengths[2])
        radiance = self.run_eval("sky.json", "--radiance", queries=normals)
        self.assertTrue(np.all(radiance >= 0) and (radiance == 0).sum() <= 3 and radiance.min() < 1e-3 * radiance.max())

    def test_sh_irradiance_and_glsl_outputs_match_radiance_coefficients(self):
        radiance = self.bake_sh(self.write_linear_environment())
        self.assert_close(self.bake_sh("sky.exr", "--irradiance"),
                          radiance * np.repeat([1, 2 / 3, 1 / 4], [1, 3, 5])[:, None], 1e-6)
        Path("sky.exr").rename('a"\n* b\\.exr')
        self.run_tool("sh", 'a"\n* b\\.exr', "-o", "my--sky.sh.glsl")
        comment, code = Path("my--sky.sh.glsl").read_text().split("\n", 1)
        self.assertEqual(json.loads(comment[3:])["settings"]["input"], ['a"\n* b\\.exr'])
        self.assertTrue(code.startswith("const vec3 bake_my_sky_sh[9] = vec3[9]("))
        self.assert_close(np.array(re.findall(r"-?\d\.\d+e[-+]\d+", code), float).reshape(9, 3), radiance, 1e-6)
