"""Outputs of bake-sh, bake-ibl and bake-lut, read with bake-eval and with parsers that follow the specifications."""
import json
import struct
from pathlib import Path

import numpy as np
import OpenImageIO as oiio

from support import (AXES, ToolTestCase, make_latlong_directions, read_image, read_ktx2_level, srgb_to_linear,
                     write_image)


class EnvironmentTest(ToolTestCase):
    def test_sh_and_cube_map_match_a_linear_environment(self):
        for name in ["sky.exr", "SKY é.HDR"]:
            radiance = read_image(self.write_linear_environment(name))
            self.run_tool("sh", name, "-o", "sky.json")
            self.run_tool("ibl", name, "-o", "sky.ktx2")
            tolerance = 0.003 + np.abs(radiance - 1 - make_latlong_directions(128)).max()
            self.assert_close(self.run_eval("sky.json", queries=AXES), 1 + AXES * 2 / 3, tolerance)
            self.assert_close(self.run_eval("sky.json", "--radiance", queries=AXES), 1 + AXES, tolerance)
            self.assert_close(self.run_eval("sky.ktx2", queries=np.c_[AXES, np.zeros(6)]), 1 + AXES, tolerance)
            self.assert_close(self.run_eval("sky.ktx2", queries=np.c_[AXES, np.ones(6)]), 1 + AXES * 2 / 3,
                              tolerance + 0.01)

    def test_sh_band_1_is_ordered_y_z_x(self):
        self.run_tool("sh", self.write_linear_environment(), "-o", "sky.json", "--bands", 2)
        linear = (4 * np.pi / 3) ** 0.5
        expected = [[(4 * np.pi) ** 0.5] * 3, [0, linear, 0], [0, 0, linear], [linear, 0, 0]]
        self.assert_close(json.loads(Path("sky.json").read_text())["coefficients"], expected, 2e-4)

    def test_half_float_overflow_conserves_sun_energy(self):
        pixels = np.full((256, 512, 3), 0.5)
        pixels[100, 300] = 4e6
        write_image("sun.exr", pixels)
        self.run_tool("ibl", "sun.exr", "-o", "half.ktx2")
        self.run_tool("ibl", "sun.exr", "-o", "float.ktx2", "--format", "rgba32f")
        half_texels, float_texels = read_ktx2_level("half.ktx2", 0, "f2"), read_ktx2_level("float.ktx2", 0, "f4")
        self.assertEqual(half_texels.max(), 65504)
        self.assert_close(half_texels[::4].sum() / float_texels[::4].sum(), 1, 0.003)
        self.run_tool("ibl", "1e5,1,1", "-o", "half.ktx2", expected_status=1, expected_stderr="--format rgba32f")

    def test_integer_images_decode_as_srgb_and_grayscale_expands_to_rgb(self):
        for name, channel_count, channel_type in [("a.png", 1, "uint8"), ("b.png", 4, "uint16"), ("c.tif", 2, "uint8")]:
            self.run_tool(
                "sh", write_image(name, np.full((4, 8, channel_count), 0.4), channel_type,
                                  **{"oiio:UnassociatedAlpha": 1}), "-o", "sky.json")
            self.assert_close(self.read_info("sky.json")["mean"], srgb_to_linear(np.array(0.4)), 1e-5)

    def test_exr_display_window_and_combined_layer_are_used(self):
        upper_half = oiio.ImageBuf(np.ones((4, 20, 3), "f4"))
        upper_half.set_origin(-2, 0)
        upper_half.set_full(0, 16, 0, 8, 0, 1)
        upper_half.write("upper.exr")
        self.bake_sh("upper.exr")
        self.assert_close(self.run_eval("sky.json", queries=[(0, 1, 0), (0, -1, 0)])[:, 0], [1, 0], 1e-5)
        for layer, status in [("Combined", 0), ("Emit", 1)]:
            image = oiio.ImageBuf(np.tile(np.array([0, 0, 0, 1, 2, 3], "f4"), (4, 8, 1)))
            image.specmod().channelnames = tuple(
                f"View.{name}.{channel}" for name in ("AO", layer) for channel in "RGB")
            image.write("passes.exr")
            self.run_tool("sh", "passes.exr", "-o", "sky.json",
                          expected_status=status, expected_stderr="layers" if status else "")
        self.assert_close(self.read_info("sky.json")["mean"], [1, 2, 3], 1e-5)
        self.run_tool("eval", "sky.json", "--rotate", 90, expected_status=2, expected_stderr="already baked")

    def test_nan_infinite_and_negative_pixels_produce_one_warning(self):
        pixels = np.ones((8, 16, 3))
        pixels[1, 1], pixels[3, 3:5], pixels[6, 6, 0] = np.nan, np.inf, -1e-9
        result = self.run_tool("sh", write_image("invalid.exr", pixels), "-o", "sky.json", "--quiet")
        self.assertRegex(result.stderr, r"\A.*1 NaN, 2 infinite and 1 negative.*\n\Z")
        self.assert_close(self.read_info("sky.json")["mean"][1], 1, 1e-6)

    def test_truncated_image_is_rejected(self):
        noise = np.random.default_rng(1).random((32, 64, 3))
        for name, pixels in [("a.hdr", noise), ("small.hdr", noise[:2, :4]), ("a.exr", noise), ("a.png", noise),
                             ("a.jpg", noise)]:
            data = Path(write_image(name, pixels)).read_bytes()
            self.run_tool("sh", name, "-o", "sky.json")
            for length in (len(data) * 2 // 3, len(data) - 20):
                Path(name).write_bytes(data[:length])
                self.run_tool("sh", name, "-o", "sky.json", expected_status=1, expected_stderr=name)

    def test_filament_ktx_layout_matches_cmgen(self):
        self.run_tool("ibl", self.write_linear_environment(), "--target", "filament", "-o", "sky.ktx")
        data = Path("sky.ktx").read_bytes()
        header = struct.unpack_from("<13I", data, 12)
        self.assertEqual(header[1:12], (0x8C3A, 1, 0x1907, 0x8C3A, 0x8C3A, 256, 256, 0, 0, 6, 5))
        self.assertEqual(len(data), 64 + header[12] + sum(4 + 24 * (256 >> level) ** 2 for level in range(5)))
        key, value = data[68:].split(b"\0")[:2]
        self.assertEqual(key, b"sh")
        self.assert_close(np.loadtxt(value.decode().splitlines()),
                          np.r_[[[1, 1, 1]], np.eye(3)[[1, 2, 0]] * 2 / 3, np.zeros((5, 3))], 2e-4)
        self.assert_close(self.read_info("sky.ktx")["roughness"], 1 - np.sqrt(1 - np.arange(5) / 4), 1e-6)
        self.assert_close(self.run_eval("sky.ktx", queries=np.c_[AXES, np.zeros(6)]), 1 + AXES, 0.02)

    def test_brdf_luts_match_closed_forms(self):
        self.run_tool("lut", "split-sum", "-o", "split.ktx2")
        self.run_tool("lut", "kulla-conty", "-o", "energy.ktx2", "--format", "rg32f")
        self.assert_close(read_ktx2_level("split.ktx2", 0, "f2").reshape(128, 128, 2)[0, 63], [0.9675, 0.0325], 1e-3)
        self.assert_close(self.run_eval("split.ktx2", queries=[(0.5, 0)]), [1 - 0.5 ** 5, 0.5 ** 5], 1e-3)
        self.assert_close(self.run_eval("energy.ktx2", queries=[(0.5, 1)]),
                          [1 - np.log(3) / 2, 4 * (1 - np.log(2)) / 3], 6e-3)
