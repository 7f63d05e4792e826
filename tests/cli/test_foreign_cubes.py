"""DDS, KTX1 and KTX2 cube maps in the pixel formats of other programs."""
from pathlib import Path

import numpy as np

from image_encoders import encode_dds, encode_ktx1_cube, encode_ktx2_cube, make_bc6h_blocks
from support import ToolTestCase, read_image, read_ktx2_level, srgb_to_linear

SIZE = 5  # Odd, so that KTX1 rows are padded and compressed blocks are partial.


def pad_rows(texels):
    return b"".join(row.tobytes() + bytes(-row.nbytes % 4) for face in texels for row in face)


def add_alpha(texels):
    return np.concatenate([texels, np.ones_like(texels[..., :1])], -1)


def decode_with_openimageio(size, faces, **header):
    decoded = []
    for face in faces:
        Path("face.dds").write_bytes(encode_dds(size, face.tobytes(), caps2=0, **header))
        decoded.append(read_image("face.dds"))
    return np.array(decoded)


class ForeignCubeTest(ToolTestCase):
    def read_cube(self, name, contents, size=SIZE):
        Path(name).write_bytes(contents)
        self.run_tool("ibl", name, "--size", size, "--levels", 1, "--format", "rgba32f", "-o", "out.ktx2")
        return read_ktx2_level("out.ktx2", 0, "f4").reshape(6, size, size, 4)[..., :3]

    def test_float_formats(self):
        half = np.random.default_rng(1).random((6, SIZE, SIZE, 3)).astype("f2")
        single = half.astype("f4")
        with_mips = b"".join(face.tobytes() + bytes(8 * (4 + 1)) for face in add_alpha(half))
        for name, contents in [("a.dds", encode_dds(SIZE, with_mips, 113, level_count=3)),
                               ("b.dds", encode_dds(SIZE, add_alpha(single).tobytes(), 116)),
                               ("c.dds", encode_dds(SIZE, single.tobytes(), dxgi_format=6)),
                               ("a.ktx", encode_ktx1_cube(SIZE, pad_rows(half), 0x881B, 0x140B, 0x1907)),
                               ("b.ktx", encode_ktx1_cube(SIZE, pad_rows(single), 0x8815, 0x1406, 0x1907)),
                               ("a.ktx2", encode_ktx2_cube(SIZE, half.tobytes(), 90)),
                               ("b.ktx2", encode_ktx2_cube(SIZE, single.tobytes(), 106, is_compressed=True))]:
            with self.subTest(name):
                self.assert_close(self.read_cube(name, contents), single, 1e-5)

    def test_srgb_formats(self):
        rgb = np.random.default_rng(1).integers(0, 256, (6, SIZE, SIZE, 3), "u1")
        bgr, masks = rgb[..., ::-1], (0xFF, 0xFF00, 0xFF0000)
        for name, contents in [("a.dds", encode_dds(SIZE, add_alpha(rgb).tobytes(), dxgi_format=29)),
                               ("b.dds", encode_dds(SIZE, add_alpha(bgr).tobytes(), dxgi_format=91)),
                               ("c.dds", encode_dds(SIZE, add_alpha(rgb).tobytes(), masks=(32, *masks))),
                               ("d.dds", encode_dds(SIZE, bgr.tobytes(), masks=(24, *masks[::-1]))),
                               ("a.ktx", encode_ktx1_cube(SIZE, pad_rows(rgb), 0x8C41, 0x1401, 0x1907)),
                               ("b.ktx", encode_ktx1_cube(SIZE, pad_rows(add_alpha(rgb)), 0x8C43, 0x1401, 0x1908)),
                               ("a.ktx2", encode_ktx2_cube(SIZE, rgb.tobytes(), 29)),
                               ("b.ktx2", encode_ktx2_cube(SIZE, add_alpha(rgb).tobytes(), 43))]:
            with self.subTest(name):
                self.assert_close(self.read_cube(name, contents), srgb_to_linear(rgb / 255), 1e-5)

    def test_bc1_matches_openimageio(self):
        faces = np.random.default_rng(1).integers(0, 256, (6, 16, 8), "u1")
        self.assert_close(self.read_cube("a.dds", encode_dds(16, faces.tobytes(), b"DXT1"), 16),
                          srgb_to_linear(decode_with_openimageio(16, faces, four_cc=b"DXT1")), 0.01)

    def test_random_bc6h_blocks_of_every_mode_match_openimageio(self):
        faces = make_bc6h_blocks(6 * 32 * 32).reshape(6, -1)
        for dxgi_format, gl_format, vk_format in [(95, 0x8E8F, 143), (96, 0x8E8E, 144)]:
            expected = decode_with_openimageio(128, faces, dxgi_format=dxgi_format)[:, :126, :126]
            for name, contents in [("a.dds", encode_dds(126, faces.tobytes(), dxgi_format=dxgi_format)),
                                   ("a.ktx", encode_ktx1_cube(126, faces.tobytes(), gl_format)),
                                   ("a.ktx2", encode_ktx2_cube(126, faces.tobytes(), vk_format))]:
                with self.subTest(name=name, dxgi_format=dxgi_format):
                    np.testing.assert_allclose(self.read_cube(name, contents, 126), np.maximum(expected, 0), rtol=1e-5)

    def test_reserved_bc6h_modes_are_black(self):
        blocks = make_bc6h_blocks(24, [19, 23, 27, 31])
        self.assert_close(self.read_cube("a.dds", encode_dds(SIZE, blocks.tobytes(), dxgi_format=95)), 0, 0)

    def test_unsupported_and_malformed_files_are_rejected(self):
        payload = bytes(6 * 4 * 16)
        for name, contents, pattern in [
                ("a.dds", encode_dds(8, payload, dxgi_format=98), r"dxgiFormat 98 \(bc7\); supported.* rgba16f.* bc6h"),
                ("a.dds", encode_dds(8, payload, b"DXT5"), "FourCC DXT5; supported.* float"),
                ("a.dds", encode_dds(8, payload, 36), "D3DFORMAT 36"),
                ("a.dds", encode_dds(2, payload, 113, caps2=0x7E00), "all 6 faces"),
                ("a.dds", encode_dds(8, payload[:-1], dxgi_format=95), "truncated"),
                ("a.ktx", encode_ktx1_cube(8, payload, 0x93B0), r"\(astc\); supported.* rgb16f"),
                ("a.ktx", encode_ktx1_cube(2, bytes(6 * 4 * 12), 0x881B, 0x1406, 0x1907), "imageSize"),
                ("a.ktx", encode_ktx1_cube(4, payload, 0x8C43, 0x1401, 0x80E1), "RGB order"),
                ("a.ktx2", encode_ktx2_cube(8, payload, 0), r"vkFormat 0 \(Basis Universal")]:
            Path(name).write_bytes(contents)
            self.assertRegex(self.run_tool("sh", name, "-o", "sky.json", expected_status=1).stderr, pattern)
