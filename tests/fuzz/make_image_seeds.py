"""Writes the seeds of the image fuzz targets into the directories radiance, gain_map, cube and bc6h.

tests/cli must be on PYTHONPATH.
"""
from pathlib import Path

import numpy as np

from image_encoders import (encode_block_jpeg, encode_dds, encode_gain_map_iso, encode_gain_map_xmp, encode_ktx1_cube,
                            encode_ktx2_cube, encode_radiance, encode_rle_scanline, make_bc6h_blocks)

blocks = make_bc6h_blocks(24)
scanline = np.c_[blocks[:16, :3], np.full(16, 128, "u1")]
primary = encode_block_jpeg([[[200]]], encode_gain_map_xmp())
seeds = {
    "radiance": [encode_radiance("-Y 2 +X 16", encode_rle_scanline(scanline) * 2),
                 encode_radiance("-X 1 +Y 16", scanline.tobytes(), "FORMAT=32-bit_rle_xyze\n", "\r\n"),
                 encode_radiance("+Y 1 -X 260", bytes([9, 9, 200, 128, 1, 1, 1, 3, 1, 1, 1, 1]), "")],
    "gain_map": [primary + encode_block_jpeg([[[100]]], metadata) for metadata in [
        encode_gain_map_xmp(GainMapMax=3, Gamma=2, BaseRenditionIsHDR="False"),
        encode_gain_map_xmp(GainMapMax=[1, 2, 3], OffsetSDR=[0]), encode_gain_map_iso([(0, 3, 1, 0, 0)] * 3)]],
    "cube": [encode_dds(5, blocks.tobytes(), dxgi_format=95), encode_dds(2, bytes(240), 113, level_count=2),
             encode_dds(4, blocks.tobytes()[:48], b"DXT1"),
             encode_dds(1, bytes(18), masks=(24, 255, 255 << 8, 255 << 16)),
             encode_ktx1_cube(1, bytes(48), 0x881B), encode_ktx1_cube(8, blocks.tobytes(), 0x8E8E),
             encode_ktx2_cube(1, bytes(72), 106), encode_ktx2_cube(7, blocks.tobytes(), 143, True)],
    "bc6h": [block.tobytes() for block in blocks]}
for target, files in seeds.items():
    Path(target).mkdir(exist_ok=True)
    for index, contents in enumerate(files):
        Path(target, str(index)).write_bytes(contents)
