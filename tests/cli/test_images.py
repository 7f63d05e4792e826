"""Image formats as environments and as material textures."""
import itertools
import struct
import zlib
from pathlib import Path

import numpy as np
import OpenImageIO as oiio

from image_encoders import (encode_block_jpeg, encode_gain_map_iso, encode_gain_map_xmp, encode_png, encode_radiance,
                            encode_rle_scanline, encode_subsampled_exr)
from support import ToolTestCase, make_latlong_directions, read_ktx2_level, srgb_to_linear, write_gltf, write_image

COLOR = np.array([0.5, 0.25, 0.1])
REC709_TO_XYZ = np.array([[0.4123908, 0.3575843, 0.1804808], [0.2126390, 0.7151687, 0.0721923],
                          [0.0193308, 0.1191948, 0.9505322]])


def fill_image(color):
    return np.tile(color, (8, 16, 1))


def write_bytes(name, contents):
    Path(name).write_bytes(contents)
    return name


def write_exr(name, *parts, chromaticities=None):
    """Each part is (part name, channel names, color)."""
    specs = [oiio.ImageSpec(16, 8, len(color), "float") for _, _, color in parts]
    for spec, (part_name, channel_names, _) in zip(specs, parts):
        spec.channelnames = tuple(channel_names)
        spec.attribute("oiio:subimagename", part_name)
        if chromaticities:
            spec.attribute("chromaticities", "float[8]", chromaticities)
    output = oiio.ImageOutput.create("exr")
    assert output.open(name, tuple(specs)), output.geterror()
    for index, (_, _, color) in enumerate(parts):
        assert index == 0 or output.open(name, specs[index], "AppendSubimage"), output.geterror()
        output.write_image(fill_image(color).astype("f4"))
    output.close()
    return name


class ImageTestCase(ToolTestCase):
    def read_mean(self, *arguments):
        return self.bake_sh(*arguments)[0] / (4 * np.pi) ** 0.5

    def read_strip(self, name, size):
        """Returns the pixels of a vertical strip, which bake-ibl copies into level 0."""
        self.run_tool("ibl", name, "--size", size, "--format", "rgba32f", "-o", "cube.ktx2")
        return read_ktx2_level("cube.ktx2", 0, "f4").reshape(6 * size, size, 4)[..., :3]

    def assert_rejected(self, name, message):
        self.run_tool("sh", name, "-o", "sky.json", expected_status=1, expected_stderr=message)


class ExrTest(ImageTestCase):
    def test_chromaticities_are_converted_to_rec709(self):
        # The matrices from Rec. 709 are those of ITU-R BT.2087 and of the ACES configuration of OpenColorIO.
        for chromaticities, matrix in [
                ((0.708, 0.292, 0.17, 0.797, 0.131, 0.046, 0.3127, 0.329),
                 [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]),
                ((0.7347, 0.2653, 0, 1, 0.0001, -0.077, 0.32168, 0.33767),
                 [[0.43963, 0.38299, 0.17738], [0.08978, 0.81344, 0.09678], [0.01754, 0.11155, 0.87091]]),
                ((0.713, 0.293, 0.165, 0.83, 0.128, 0.044, 0.32168, 0.33767),
                 [[0.61310, 0.33952, 0.04738], [0.07019, 0.91635, 0.01345], [0.02062, 0.10957, 0.86981]]),
                ((1, 0, 0, 1, 0, 0, 1 / 3, 1 / 3), REC709_TO_XYZ)]:
            write_exr("a.exr", ("", "RGB", matrix @ COLOR), chromaticities=chromaticities)
            self.assert_close(self.read_mean("a.exr"), COLOR, 1e-4)
        self.assert_rejected(write_exr("a.exr", ("", "RGB", COLOR), chromaticities=(0.25,) * 8), "chromaticities")

    def test_luminance_chroma_uses_the_weights_of_the_chromaticities(self):
        xyz = REC709_TO_XYZ @ COLOR
        for stored, chromaticities in [(COLOR, None), (xyz, (1, 0, 0, 1, 0, 0, 1 / 3, 1 / 3))]:
            write_exr("a.exr", ("", ["Y", "RY", "BY"], [xyz[1], *(stored[::2] / xyz[1] - 1)]),
                      chromaticities=chromaticities)
            self.assert_close(self.read_mean("a.exr"), COLOR, 1e-5)

    def test_subsampled_chroma_is_interpolated(self):
        y, x = np.mgrid[:48, :8]
        luminance = 1 + np.random.default_rng(1).random((48, 8))
        red, blue = np.minimum(x, 6) / 10, np.minimum(y, 46) / -100
        write_bytes("a.exr", encode_subsampled_exr(8, 48, {"Y": luminance, "RY": red[::2, ::2], "BY": blue[::2, ::2]},
                                                   origin=(-4, 6)))
        pixels = self.read_strip("a.exr", 8)
        self.assert_close(pixels[..., 0], (1 + red) * luminance, 1e-5)
        self.assert_close(pixels[..., 2], (1 + blue) * luminance, 1e-5)
        self.assert_close(pixels @ REC709_TO_XYZ[1], luminance, 1e-5)

    def test_color_part_of_a_multipart_file_is_selected(self):
        depth, albedo = ("depth", "Z", [9]), ("albedo", "RGB", [9, 9, 9])
        for parts in [(depth, ("sky", "RGB", COLOR)), (albedo, ("rgba", "RGB", COLOR), depth)]:
            self.assert_close(self.read_mean(write_exr("a.exr", *parts)), COLOR, 1e-5)
        self.assert_rejected(write_exr("a.exr", albedo, ("normal", "RGB", COLOR)), "several color layers or parts")
        self.assert_rejected(write_exr("a.exr", depth), "neither R, G and B")

    def write_envmap(self, pixels):
        image = oiio.ImageBuf(pixels.astype("f4"))
        image.specmod().attribute("textureformat", "LatLong Environment")
        image.specmod().attribute("openexr:levelmode", 0)
        image.set_write_tiles(16, 16)
        self.assertTrue(image.write("envmap.exr"))
        return "envmap.exr"

    def test_envmap_latlong_has_openexr_axes(self):
        expected = self.bake_sh(write_image("plain.exr", 1 + make_latlong_directions(128)))
        for height, width in [(64, 128), (65, 99)]:
            latitude, longitude = np.meshgrid(np.linspace(np.pi / 2, -np.pi / 2, height),
                                              np.linspace(np.pi, -np.pi, width), indexing="ij")
            directions = np.stack([np.sin(longitude) * np.cos(latitude), np.sin(latitude),
                                   np.cos(longitude) * np.cos(latitude)], -1)
            self.assert_close(self.bake_sh(self.write_envmap(1 + directions)), expected, 0.003)

    def test_envmap_latlong_conserves_energy_of_a_one_pixel_sun(self):
        for row, column, column_width in [(5, 9, 1), (0, 3, 1), (8, 0, 0.5), (15, 29, 0.5)]:
            pixels = np.zeros((16, 30, 3))
            pixels[row, column] = 1000
            top, bottom = np.cos(np.clip([row - 0.5, row + 0.5], 0, 15) * np.pi / 15)
            self.assert_close(self.read_mean(self.write_envmap(pixels)) / (500 * (top - bottom) * column_width / 29),
                              1, 1e-4)


class RadianceTest(ImageTestCase):
    def setUp(self):
        super().setUp()
        self.rgbe = np.random.default_rng(1).integers(128, 256, (48, 8, 4), "u1")
        self.rgbe[..., 3] = 128
        self.rgbe[::5, 3, 3] = 130
        self.rgbe[7, 2, 3] = 0
        self.expected = self.rgbe[..., :3] * 2.0 ** (self.rgbe[..., 3:] - 136.0)

    def test_all_scan_orders_decode_flat_and_run_length_encoded(self):
        for y_sign, x_sign, is_transposed in itertools.product("-+", "+-", [False, True]):
            stored = self.rgbe[::1 if y_sign == "-" else -1, ::1 if x_sign == "+" else -1]
            axes = [f"{y_sign}Y 48", f"{x_sign}X 8"]
            if is_transposed:
                stored, axes = stored.swapaxes(0, 1), axes[::-1]
            for payload in stored.tobytes(), b"".join(map(encode_rle_scanline, stored)):
                write_bytes("a.hdr", encode_radiance(" ".join(axes), payload))
                self.assert_close(self.read_strip("a.hdr", 8), self.expected, 1e-5)

    def test_header_variants_decode_alike(self):
        for options in [{"newline": "\r\n"}, {"header": ""}, {"header": f"# {'x' * 5000}\nEXPOSURE=4\n"}]:
            write_bytes("a.pic", encode_radiance("-Y 48 +X 8", self.rgbe.tobytes(), **options))
            self.assert_close(self.read_strip("a.pic", 8), self.expected, 1e-5)

    def test_xyze_is_converted_to_rec709(self):
        pixel = [100, 90, 50, 128]
        write_bytes("a.hdr", encode_radiance("-Y 1 +X 2", bytes(pixel * 2), "FORMAT=32-bit_rle_xyze\n"))
        self.assert_close(REC709_TO_XYZ @ self.read_mean("a.hdr"), np.array(pixel[:3]) / 256, 1e-5)

    def test_maximum_width_decodes_in_every_coding(self):
        scanline = np.repeat(np.array([[128, 0, 0, 129], [0, 128, 0, 129]], "u1"), [8192, 24576], 0)
        old_rle = bytes([*scanline[0], 1, 1, 1, 255, 1, 1, 1, 31, *scanline[-1], 1, 1, 1, 255, 1, 1, 1, 95])
        write_bytes("a.hdr", encode_radiance("-Y 3 +X 32768",
                                             scanline.tobytes() + old_rle + encode_rle_scanline(scanline)))
        self.assert_close(self.read_mean("a.hdr", "--layout", "latlong"), [0.25, 0.75, 0], 1e-5)

    def test_malformed_files_are_rejected(self):
        for contents, message in [
                (b"P6\n2 1\n255\n", "'#?'"), (b"#?RADIANCE\n" + b"#\n" * 2 ** 20, "exceeds 1 MiB"),
                (encode_radiance("-Y 4 +X 8", b"", "FORMAT=ascii\n"), "FORMAT"),
                (encode_radiance("-Y 4 +Y 8", b""), "resolution"), (encode_radiance("-Y 1 +X 32769", b""), "limits"),
                (encode_radiance("-Y 16384 +X 32768", bytes(400)), "truncated"),
                (encode_radiance("-Y 4 +X 8", bytes([2, 2, 0, 9])), "length"),
                (encode_radiance("-Y 4 +X 8", bytes([2, 2, 0, 8, 137, 0])), "run exceeds"),
                (encode_radiance("-Y 4 +X 8", bytes([200, 0, 0, 128, 1, 1, 1, 8])), "run exceeds")]:
            self.assert_rejected(write_bytes("a.hdr", contents), message)


class GainMapTest(ImageTestCase):
    SDR, RECOVERY = np.array([200, 120, 60]), np.array([255, 128, 51])

    def write_gain_map(self, metadata, declaration=encode_gain_map_xmp(), recovery=RECOVERY):
        return write_bytes("a.hdr.jpg", encode_block_jpeg([[self.SDR] * 2], declaration)
                           + encode_block_jpeg([[recovery]], metadata))

    def compute_hdr(self, minimum, maximum, gamma, sdr_offset, hdr_offset, recovery=RECOVERY):
        stops = minimum + (maximum - minimum) * (recovery / 255) ** (1 / gamma)
        return (srgb_to_linear(self.SDR / 255) + sdr_offset) * 2 ** stops - hdr_offset

    def test_metadata_is_applied_per_channel_at_full_boost(self):
        channels = np.array([[-1, 3, 1, 0.125, 0], [0.5, 2, 2, 0, 0.0625], [0, 5, 0.5, 0.25, 0.125]])
        names = ["GainMapMin", "GainMapMax", "Gamma", "OffsetSDR", "OffsetHDR"]
        for values in channels, channels[1]:
            self.write_gain_map(encode_gain_map_xmp(**dict(zip(names, values.T))))
            self.assert_close(self.read_mean("a.hdr.jpg"), self.compute_hdr(*values.T), 1e-4)
            self.write_gain_map(encode_gain_map_iso(np.atleast_2d(values)), encode_gain_map_iso())
            self.assert_close(self.read_mean("a.hdr.jpg"), self.compute_hdr(*values.T), 1e-4)

    def test_gray_map_with_default_metadata(self):
        self.write_gain_map(encode_gain_map_xmp(GainMapMax=4), recovery=[128])
        self.assert_close(self.read_mean("a.hdr.jpg"), self.compute_hdr(0, 4, 1, 1 / 64, 1 / 64, 128), 1e-4)

    def test_smaller_map_is_upsampled_bilinearly(self):
        recovery = np.array([0, 255, 40])
        write_bytes("a.jpg", encode_block_jpeg(np.full((6, 1, 1), 255), encode_gain_map_xmp())
                    + encode_block_jpeg(recovery.reshape(3, 1, 1), encode_gain_map_xmp(GainMapMax=2, OffsetSDR=0,
                                                                                       OffsetHDR=0)))
        expected = 4 ** np.interp(np.arange(48) / 2 - 0.25, np.arange(24), np.repeat(recovery / 255, 8))
        self.assert_close(self.read_strip("a.jpg", 8).T, expected, 1e-4)

    def test_hdr_base_image_is_not_boosted(self):
        for metadata in [encode_gain_map_xmp(GainMapMax=3, BaseRenditionIsHDR="True"),
                         encode_gain_map_iso([(0, 3, 1, 0, 0)], headrooms=(3, 0))]:
            self.assert_close(self.read_mean(self.write_gain_map(metadata)), srgb_to_linear(self.SDR / 255), 1e-5)

    def test_invalid_truncated_and_missing_maps_are_reported(self):
        self.assert_rejected(self.write_gain_map(encode_gain_map_xmp(GainMapMax=3, Gamma=0)), "Gamma 0")
        self.assert_rejected(self.write_gain_map(encode_gain_map_xmp(GainMapMax=[1, 2])), "1 or 3 numbers")
        contents = Path(self.write_gain_map(encode_gain_map_xmp(GainMapMax=3))).read_bytes()
        self.assert_rejected(write_bytes("a.jpg", contents[:-9]), "gain map image is truncated")
        self.run_tool("sh", write_bytes("a.jpg", contents[:contents.rindex(b"\xff\xd8")]), "-o", "sky.json",
                      expected_stderr="only the SDR image")


class IntegerImageTest(ImageTestCase):
    def test_png_gamma_applies_unless_it_approximates_srgb_or_is_overridden(self):
        encoded = np.array([40000, 20000, 3000])
        srgb, profile = srgb_to_linear(encoded / 65535), b"name\0\0" + zlib.compress(bytes(range(132)))
        for gamma, chunks, expected in [(100000, [], encoded / 65535), (55556, [], (encoded / 65535) ** 1.8),
                                        (45455, [], srgb), (45000, [], srgb), (100000, [(b"sRGB", b"\0")], srgb),
                                        (100000, [(b"iCCP", profile)], srgb)]:
            write_bytes("a.png", encode_png(fill_image(encoded).astype(">u2"),
                                            [(b"gAMA", struct.pack(">I", gamma)), *chunks]))
            self.assert_close(self.read_mean("a.png"), expected, 1e-5)

    def test_jpeg_webp_and_avif_decode_whatever_their_extension(self):
        encoded = np.array([200, 120, 60]) / 255
        for name, attributes in [("a.jpg", {}), ("b.jpg", {"jpeg:progressive": 1}), ("a.webp", {}), ("a.avif", {})]:
            with self.subTest(name):
                contents = Path(write_image(name, np.tile(encoded, (64, 128, 1)), "uint8", **attributes)).read_bytes()
                self.assert_close(self.read_mean(write_bytes("a.png", contents)), srgb_to_linear(encoded), 0.012)
                self.assert_rejected(write_bytes(name, contents[:-12]), "cannot read the")

    def test_cmyk_jpeg_is_converted_to_rgb(self):
        write_bytes("a.jpg", encode_block_jpeg([[[250, 150, 50, 204]] * 2]))
        self.assert_close(self.read_mean("a.jpg"), srgb_to_linear(np.array([200, 120, 40]) / 255), 1e-5)

    def test_jpeg_with_padding_is_read_and_one_with_missing_blocks_is_rejected(self):
        contents = encode_block_jpeg(np.arange(32).reshape(4, 8, 1) * 7)
        expected = self.read_mean(write_bytes("a.jpg", contents))
        write_bytes("a.jpg", contents.replace(b"\xff\xdb", b"\0\0\0\xff\xdb"))
        self.assert_close(self.read_mean("a.jpg"), expected, 0)
        self.assert_rejected(write_bytes("a.jpg", contents[:-16] + contents[-2:]), "premature end")


class MaterialTextureTest(ToolTestCase):
    def assert_floor_radiance(self, texture, color, alpha=1):
        """Under a white environment, the floor reflects alpha * color and transmits 1 - alpha."""
        material = {"alphaMode": "BLEND",
                    "pbrMetallicRoughness": {"baseColorTexture": {"index": 0}, "metallicFactor": 0}}
        scene = write_gltf([{"mesh": 0, "scale": [10] * 3}], material, textures=[{"source": 0}],
                           images=[{"uri": texture}])
        self.run_tool("probes", scene, "--env", "1,1,1", "--grid", "1,1,1", "--bounds=-.01,.01,-.01,.01,.03,.01",
                      "-o", "probes.json")
        self.assert_close(self.run_eval("probes.json", queries=[(0, 0.02, 0, 0, -1, 0)]), alpha * color + 1 - alpha,
                          0.02)

    def test_png_gamma_is_ignored(self):
        encoded = np.array([200, 120, 60], "u1")
        write_bytes("a.png", encode_png(fill_image(encoded), [(b"gAMA", struct.pack(">I", 100000))]))
        self.assert_floor_radiance("a.png", srgb_to_linear(encoded / 255))

    def test_alpha_of_float_webp_and_avif_textures_is_read(self):
        self.assert_floor_radiance(write_exr("a.exr", ("", "RGBA", [*COLOR * 0.6, 0.6])), COLOR, 0.6)
        self.assert_floor_radiance(write_exr("gray.exr", ("", "YA", [0.3, 0.6])), np.full(3, 0.5), 0.6)
        straight_alpha = {"oiio:UnassociatedAlpha": 1}
        self.assert_floor_radiance(write_image("a.tif", fill_image([*COLOR, 0.6]), **straight_alpha), COLOR, 0.6)
        for name in ["a.webp", "a.avif"]:
            write_image(name, np.tile([0, 0, 0, 0.6], (64, 64, 1)), "uint8")
            self.assert_floor_radiance(name, np.zeros(3), 0.6)

    def test_formats_without_a_dedicated_decoder_are_read(self):
        encoded = np.array([200, 120, 60]) / 255
        for name in ["a.tga", "a.bmp", "a.sgi"]:
            self.assert_floor_radiance(write_image(name, fill_image(encoded), "uint8"), srgb_to_linear(encoded))
