"""Encodes the image and cube map variants that OpenImageIO cannot write, following each format's specification."""
import struct
import zlib

import numpy as np

BC6H_MODE_CODES = [0, 1, 2, 6, 10, 14, 18, 22, 26, 30, 3, 7, 11, 15]


def encode_rle_scanline(pixels):
    """Encodes RGBE `pixels` by channel, in chunks that are runs if they are constant and literals otherwise."""
    chunks = [bytes(plane[start:start + 127]) for plane in pixels.T for start in range(0, len(plane), 127)]
    return struct.pack(">2BH", 2, 2, len(pixels)) + b"".join(
        bytes([128 + len(chunk), chunk[0]]) if len(set(chunk)) == 1 else bytes([len(chunk)]) + chunk
        for chunk in chunks)


def encode_radiance(resolution, payload, header="FORMAT=32-bit_rle_rgbe\n", newline="\n"):
    return f"#?RADIANCE\n{header}\n{resolution}\n".replace("\n", newline).encode() + payload


def encode_png(pixels, chunks=()):
    """`pixels` is RGB with dtype u1 or >u2. `chunks` holds (type, payload) pairs."""
    header = struct.pack(">2I5B", pixels.shape[1], pixels.shape[0], 8 * pixels.itemsize, 2, 0, 0, 0)
    rows = zlib.compress(b"".join(b"\0" + row.tobytes() for row in pixels))
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(payload)) + name + payload + struct.pack(">I", zlib.crc32(name + payload))
        for name, payload in [(b"IHDR", header), *chunks, (b"IDAT", rows), (b"IEND", b"")])


def encode_subsampled_exr(width, height, channels, origin=(0, 0)):
    """Encodes uncompressed scanlines. `channels` maps names to 2D arrays, whose shapes give the sampling rates."""
    planes = {name: np.asarray(channels[name], "<f4") for name in sorted(channels)}
    window = struct.pack("<4i", *origin, origin[0] + width - 1, origin[1] + height - 1)
    channel_list = b"".join(name.encode() + struct.pack("<xi4x2i", 2, width // plane.shape[1], height // len(plane))
                            for name, plane in planes.items())
    attributes = [(b"channels\0chlist", channel_list + b"\0"), (b"compression\0compression", b"\0"),
                  (b"dataWindow\0box2i", window), (b"displayWindow\0box2i", window), (b"lineOrder\0lineOrder", b"\0"),
                  (b"pixelAspectRatio\0float", struct.pack("<f", 1)), (b"screenWindowCenter\0v2f", bytes(8)),
                  (b"screenWindowWidth\0float", struct.pack("<f", 1))]
    header = b"v/1\1\2\0\0\0" + b"".join(key + struct.pack("<xi", len(value)) + value for key, value in attributes)
    rows = [b"".join(plane[y * len(plane) // height].tobytes() for plane in planes.values()
                     if y * len(plane) % height == 0) for y in range(height)]
    chunks = [struct.pack("<2i", origin[1] + y, len(row)) + row for y, row in enumerate(rows)]
    offsets = len(header) + 1 + 8 * height + np.cumsum([0] + [len(chunk) for chunk in chunks[:-1]])
    return header + b"\0" + offsets.astype("<u8").tobytes() + b"".join(chunks)


def encode_jpeg_segment(marker, payload):
    return struct.pack(">2BH", 0xFF, marker, len(payload) + 2) + payload


def encode_block_jpeg(blocks, segments=b""):
    """Losslessly encodes an image whose 8 x 8 blocks are constant. `blocks` is indexed by row, column and component,
    and has 1 (gray), 3 (RGB) or 4 (inverted CMYK) components."""
    blocks = np.asarray(blocks, int)
    row_count, column_count, component_count = blocks.shape
    bits = ""
    for delta in np.diff(blocks.reshape(-1, component_count), axis=0, prepend=128).ravel().tolist():
        size = abs(delta).bit_length()
        bits += f"{size:04b}" + (f"{delta if delta > 0 else delta + 2 ** size - 1:0{size}b}" if size else "") + "0"
    bits += "1" * (-len(bits) % 8)
    components = range(1, component_count + 1)
    tables = [
        (0xEE, b"Adobe\0\x64" + bytes(5)),  # No color transform.
        (0xDB, bytes([0] + [8] * 64)),
        (0xC0, struct.pack(">B2HB", 8, 8 * row_count, 8 * column_count, component_count)
         + b"".join(bytes([index, 0x11, 0]) for index in components)),
        (0xC4, bytes([0, 0, 0, 0, 12] + [0] * 12 + list(range(12)))),  # Each DC size is its own 4-bit code.
        (0xC4, bytes([0x10, 1] + [0] * 16)),  # The only AC code is 0, for the end of the block.
        (0xDA, bytes([component_count]) + b"".join(bytes([index, 0]) for index in components) + bytes([0, 63, 0]))]
    return (b"\xff\xd8" + segments + b"".join(encode_jpeg_segment(*table) for table in tables)
            + int(bits, 2).to_bytes(len(bits) // 8, "big").replace(b"\xff", b"\xff\0") + b"\xff\xd9")


def encode_gain_map_xmp(**properties):
    """A scalar becomes an attribute, and a list an rdf:Seq."""
    attributes = " ".join(f'hdrgm:{name}="{value}"' for name, value in properties.items() if np.isscalar(value))
    elements = "".join(f"<hdrgm:{name}>\n <rdf:Seq>" + "".join(f"<rdf:li>{item}</rdf:li>" for item in value)
                       + f"</rdf:Seq></hdrgm:{name}>" for name, value in properties.items() if not np.isscalar(value))
    return encode_jpeg_segment(0xE1, (
        'http://ns.adobe.com/xap/1.0/\0<x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        f'<rdf:Description xmlns:hdrgm="http://ns.adobe.com/hdr-gain-map/1.0/" hdrgm:Version="1.0" {attributes}>'
        f'{elements}</rdf:Description></rdf:RDF></x:xmpmeta>').encode())


def encode_gain_map_iso(channels=(), headrooms=(0, 3)):
    """Each of `channels` is (min, max, gamma, base offset, alternate offset). The primary image has none."""
    values = [*headrooms, *np.ravel(channels)]
    body = bytes([0xC0 if len(channels) == 3 else 0x40]) + b"".join(
        struct.pack(">iI", round(value * 1024), 1024) for value in values)
    return encode_jpeg_segment(0xE2, b"urn:iso:std:iso:ts:21496:-1\0" + bytes(4) + (body if len(channels) else b""))


def encode_dds(size, payload, four_cc=b"DX10", dxgi_format=0, masks=None, level_count=1, caps2=0xFE00):
    """`four_cc` may be a D3DFORMAT value. `masks` is (bit count, red, green, blue). The default `caps2` is a cube."""
    four_cc = struct.pack("<I", four_cc) if isinstance(four_cc, int) else four_cc
    pixel_format = struct.pack("<2I4x4I4x", 32, 0x40, *masks) if masks else struct.pack("<2I4s20x", 32, 4, four_cc)
    extension = struct.pack("<5I", dxgi_format, 3, 4 if caps2 else 0, 1, 0) if dxgi_format else b""
    return (struct.pack("<4s7I44x", b"DDS ", 124, 0x21007, size, size, 0, 0, level_count) + pixel_format
            + struct.pack("<2I12x", 0x1008, caps2) + extension + payload)


def encode_ktx1_cube(size, payload, internal_format, gl_type=0, gl_format=0):
    return b"\xabKTX 11\xbb\r\n\x1a\n" + struct.pack("<14I", 0x04030201, gl_type, 1, gl_format, internal_format, 0x1907,
                                                     size, size, 0, 0, 6, 1, 0, len(payload) // 6) + payload


def encode_ktx2_cube(size, payload, vk_format, is_compressed=False):
    """Omits the data format descriptor."""
    stored = zlib.compress(payload) if is_compressed else payload
    return b"\xabKTX 20\xbb\r\n\x1a\n" + struct.pack("<9I32x3Q", vk_format, 1, size, size, 0, 0, 6, 1,
                                                     3 * is_compressed, 104, len(stored), len(payload)) + stored


def make_bc6h_blocks(count, codes=BC6H_MODE_CODES):
    """Returns random blocks whose modes cycle through `codes`."""
    blocks = np.random.default_rng(1).integers(0, 256, (count, 16), "u1")
    block_codes = np.resize(codes, count)
    blocks[:, 0] = blocks[:, 0] & np.where(block_codes < 2, 0xFC, 0xE0) | block_codes
    return blocks
