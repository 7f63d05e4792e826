"""Generates test inputs, reads outputs, and runs the built tools in a temporary directory."""
import io
import json
import os
import struct
import subprocess
import tempfile
import unittest
from pathlib import Path

import numpy as np
import OpenImageIO as oiio

SOURCE_DIRECTORY = Path(__file__).resolve().parents[2]
BUILD_DIRECTORY = Path(os.environ.get("BAKE_BUILD", SOURCE_DIRECTORY / "build")).resolve()
AXES = np.r_[np.eye(3), -np.eye(3)]
AXIS_COLORS = np.array([[8, 1, 1], [1, 8, 1], [1, 1, 8], [1, 7, 7], [7, 1, 7], [7, 7, 1]]) / 10
FLOOR_OBJ = "o floor\nv -1 0 1\nv 1 0 1\nv 1 0 -1\nv -1 0 -1\nf -4 -3 -2 -1\n"


def make_latlong_directions(height):
    polar, azimuth = np.meshgrid((np.arange(height) + 0.5) * np.pi / height,
                                 (np.arange(2 * height) + 0.5) * np.pi / height - np.pi, indexing="ij")
    return np.stack([np.sin(polar) * np.cos(azimuth), np.cos(polar), np.sin(polar) * np.sin(azimuth)], -1)


def make_box_obj(box_min, box_max, name="box"):
    corners = [(x, y, z) for x in (box_min[0], box_max[0]) for y in (box_min[1], box_max[1])
               for z in (box_min[2], box_max[2])]
    faces = ["-8 -7 -5 -6", "-4 -2 -1 -3", "-8 -4 -3 -7", "-6 -5 -1 -2", "-8 -6 -2 -4", "-7 -3 -1 -5"]
    return (f"o {name}\n" + "".join(f"v {x} {y} {z}\n" for x, y, z in corners)
            + "".join(f"f {face}\n" for face in faces))


def make_sphere_obj(center, radius, ring_count=24, name="sphere"):
    positions = center + radius * make_latlong_directions(ring_count).reshape(-1, 3)
    vertex_count, ring_size = len(positions), 2 * ring_count
    faces = [[row * ring_size + column % ring_size - vertex_count
              for row, column in ((y, x), (y, x + 1), (y + 1, x + 1), (y + 1, x))]
             for y in range(ring_count - 1) for x in range(ring_size)]
    faces += [range(ring_size - vertex_count - 1, -vertex_count - 1, -1), range(-ring_size, 0)]
    return (f"o {name}\n" + "".join(f"v {x:.6f} {y:.6f} {z:.6f}\n" for x, y, z in positions)
            + "".join("f " + " ".join(map(str, face)) + "\n" for face in faces))


class GlbReader:
    """A GLB reader that follows the glTF specification and shares no code with the tools."""

    def __init__(self, path):
        data = Path(path).read_bytes()
        json_length, = struct.unpack_from("<I", data, 12)
        self.json, self.binary = json.loads(data[20:20 + json_length]), data[28 + json_length:]
        self.primitives = [mesh["primitives"][0] for mesh in self.json["meshes"]]
        self.metadata = self.json["extensions"]["BAKE_transport"]

    def read_buffer_view(self, index):
        buffer_view = self.json["bufferViews"][index]
        return self.binary[buffer_view.get("byteOffset", 0):][:buffer_view["byteLength"]]

    def read_accessor(self, index):
        accessor = self.json["accessors"][index]
        dtype = {5120: "i1", 5121: "u1", 5122: "i2", 5123: "u2", 5125: "u4", 5126: "f4"}[accessor["componentType"]]
        return np.frombuffer(self.read_buffer_view(accessor["bufferView"]), dtype).reshape(accessor["count"], -1)

    def read_attribute(self, name):
        return np.concatenate([self.read_accessor(primitive["attributes"][name]) for primitive in self.primitives])


def normalize(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def make_cube_directions(size):
    """Returns texel directions indexed by face, row and column, as in the OpenGL specification's cube map table."""
    u, v = np.meshgrid(*[(np.arange(size) + 0.5) / size * 2 - 1] * 2)
    one = np.ones_like(u)
    faces = [(one, -v, -u), (-one, -v, u), (u, one, v), (u, -one, -v), (u, -v, one), (-u, -v, -one)]
    return normalize(np.moveaxis(np.array(faces), 1, -1))


def sample_axis_environment(directions):
    """Returns the AXIS_COLORS entry of the axis nearest to each direction."""
    return AXIS_COLORS[np.argmax(directions @ AXES.T, -1)]


def read_ktx2_level(path, level, dtype):
    data = Path(path).read_bytes()
    offset, byte_count = struct.unpack_from("<2Q", data, 80 + 24 * level)
    return np.frombuffer(data[offset:offset + byte_count], dtype).astype(float)


def decode_rgb9e5(packed):
    packed = packed.astype("u4")[..., None]
    return (packed >> np.array([0, 9, 18]) & 511) * 2.0 ** ((packed >> 27).astype(int) - 24)


def write_gltf(nodes, material=None, **properties):
    """Writes scene.gltf. Mesh 0 is the floor, with u along +x and v along +z. Mesh 1 is a sensor above its center."""
    floor = [[-1, 0, 1], [1, 0, 1], [1, 0, -1], [-1, 0, 1], [1, 0, -1], [-1, 0, -1]]
    arrays = [np.array(array, "f4") for array in
              (floor, (np.array(floor)[:, ::2] + 1) / 2, [[0, 1e-3, 0], [1e-5, 1e-3, 0], [0, 1e-3, 1e-5]])]
    offsets = np.cumsum([0] + [array.nbytes for array in arrays]).tolist()
    Path("data.bin").write_bytes(b"".join(array.tobytes() for array in arrays))
    children = {child for node in nodes for child in node.get("children", [])}
    Path("scene.gltf").write_text(json.dumps({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": sorted(set(range(len(nodes))) - children)}], "nodes": nodes,
        "buffers": [{"uri": "data.bin", "byteLength": offsets[-1]}],
        "bufferViews": [{"buffer": 0, "byteOffset": offset, "byteLength": array.nbytes}
                        for offset, array in zip(offsets, arrays)],
        "accessors": [{"bufferView": index, "componentType": 5126, "count": len(array), "type": f"VEC{array.shape[1]}",
                       "min": array.min(0).tolist(), "max": array.max(0).tolist()}
                      for index, array in enumerate(arrays)],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1},
                                    **({"material": 0} if material else {})}]},
                   {"primitives": [{"attributes": {"POSITION": 2}}]}],
        **({"materials": [material]} if material else {}), **properties}))
    return "scene.gltf"


def write_image(path, pixels, channel_type="float", **attributes):
    image = oiio.ImageBuf(np.ascontiguousarray(pixels, "f4"))
    for name, value in attributes.items():
        image.specmod().attribute(name, value)
    assert image.write(str(path), channel_type), image.geterror()
    return path


def read_image(path):
    """Uses ImageInput, because ImageBuf's cache returns stale pixels after `path` is overwritten."""
    return oiio.ImageInput.open(str(path)).read_image(oiio.FLOAT)[..., :3]


def srgb_to_linear(value):
    return np.where(value <= 0.04045, value / 12.92, ((value + 0.055) / 1.055) ** 2.4)


def make_command(tool, *arguments):
    return [str(BUILD_DIRECTORY / "bin" / f"bake-{tool}"), *map(str, arguments)]


def bake_all_file_kinds(test_case):
    """Bakes a small file of every kind, and returns the file names."""
    Path("sphere.obj").write_text(FLOOR_OBJ + make_sphere_obj([0, 0.45, 0], 0.4, 4))
    pixels = 1 + make_latlong_directions(8)
    environment, light_flags = write_image("sky.hdr", pixels ** 3), ("--env", "sky.hdr")
    commands = {
        "sh.json": ("sh", environment),
        "light.json": ("wavelet", environment, "--size", 16, "--terms", 12),
        "cube.ktx2": ("ibl", environment, "--size", 4, "--irradiance", "diffuse.ktx", "--irradiance-size", 4,
                      "--skybox", "skybox.dds", "--skybox-size", 4),
        "split-sum.ktx2": ("lut", "split-sum", "--size", 8, "--compress", "zlib"),
        "kulla-conty.png": ("lut", "kulla-conty", "--size", 8),
        "prt.glb": ("prt", "sphere.obj", "--max-edge", "none", "--sun", "1,2,3"),
        "glossy.glb": ("prt", "sphere.obj", "--glossy", "--bands", 2, "--error", 0.1, "--max-edge", "none"),
        "wavelet.glb": ("wavelet", "sphere.obj", "--size", 16, "--error", 0.1, "--max-edge", "none"),
        "sdf.ktx2": ("sdf", "sphere.obj", "--size", 12, "--compress", "zstd"),
        "probes.json": ("probes", "sphere.obj", *light_flags, "--grid", "2,1,2"),
        "bevy.ktx2": ("probes", "sphere.obj", *light_flags, "--grid", "2,1,2", "--target", "bevy"),
        "render.exr": ("render", "sphere.obj", *light_flags, "--width", 16, "--height", 9, "--samples", 4)}
    for name, arguments in commands.items():
        test_case.run_tool(*arguments, "-o", name)
    return [*commands, "diffuse.ktx", "skybox.dds"]


class ToolTestCase(unittest.TestCase):
    def setUp(self):
        temporary_directory = tempfile.TemporaryDirectory()
        self.addCleanup(temporary_directory.cleanup)
        self.addCleanup(os.chdir, os.getcwd())
        os.chdir(temporary_directory.name)

    def run_tool(self, *arguments, expected_status=0, expected_stderr="", **options):
        """Runs bake-<arguments[0]>, and asserts its exit status and that stderr contains `expected_stderr`."""
        result = subprocess.run(make_command(*arguments), capture_output=True, text=True, timeout=300, **options)
        self.assertEqual(result.returncode, expected_status, result.stderr)
        self.assertIn(expected_stderr, result.stderr)
        return result

    def run_eval(self, *arguments, queries=()):
        text = "".join(" ".join(map(str, query)) + "\n" for query in queries)
        rows = np.loadtxt(io.StringIO(self.run_tool("eval", *arguments, input=text).stdout), ndmin=2)
        if len(queries):
            self.assertEqual(len(rows), len(queries), "bake-eval must print one row per query")
        return rows

    def read_info(self, path):
        return json.loads(self.run_tool("info", path, "--json").stdout)

    def bake_sh(self, *arguments):
        """Writes sky.json, and returns its SH coefficients."""
        self.run_tool("sh", *arguments, "-o", "sky.json")
        return np.array(json.loads(Path("sky.json").read_text())["coefficients"])

    def assert_close(self, actual, expected, tolerance):
        """Asserts that `actual` is not empty, and is within the absolute `tolerance` of `expected`.

        `expected` may omit leading axes, as a scalar or one RGB color does. Axes of length 1 are not broadcast.
        """
        actual, expected = np.asarray(actual), np.asarray(expected)
        self.assertGreater(actual.size, 0, f"actual is empty (shape {actual.shape})")
        self.assertEqual(actual.shape[actual.ndim - expected.ndim:], expected.shape,
                         f"expected.shape {expected.shape} is not a suffix of actual.shape {actual.shape}")
        np.testing.assert_allclose(actual, np.broadcast_to(expected, actual.shape), rtol=0, atol=tolerance,
                                   equal_nan=False)

    def write_linear_environment(self, name="sky.exr"):
        """Writes radiance (1 + x, 1 + y, 1 + z), whose irradiance / pi for normal n is 1 + 2n/3."""
        return write_image(name, 1 + make_latlong_directions(128))
