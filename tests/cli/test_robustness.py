"""Input variants, malformed files, determinism, resource limits and fault injection."""
import json
import os
import re
import resource
import signal
import struct
import subprocess
import tempfile
import time
from pathlib import Path
from unittest import mock, skipIf

import numpy as np

from support import (FLOOR_OBJ, SOURCE_DIRECTORY, ToolTestCase, bake_all_file_kinds, make_box_obj, make_command,
                     make_latlong_directions, make_sphere_obj, write_gltf, write_image)
from test_scene import QUADRANT_TEXTURE, TEXTURED_FLOOR_OBJ, make_sensor_obj

TETRAHEDRON_POSITIONS = np.array([[0, 0, 0], [2.5, 0, 0], [0, 3.25, 0], [0, 0, 1.75]], "f4")
TETRAHEDRON_FACES = [[0, 2, 1], [0, 1, 3], [0, 3, 2], [1, 2, 3]]
SCENE_COMMANDS = [("prt", "out.glb"), ("wavelet", "out.glb"), ("sdf", "out.ktx2"),
                  ("probes", "out.json", "--env", "1,1,1"), ("render", "out.exr", "--env", "1,1,1")]


def encode_tetrahedron():
    """Returns two maps from file name to contents, for the text and the binary mesh formats."""
    rows = [" ".join(map(str, position)) for position in TETRAHEDRON_POSITIONS]
    ply_header = ("ply\nformat {} 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
                  "element face 4\nproperty list uchar int vertex_indices\nend_header\n")
    text_files = {
        "a.obj": ("".join(f"v {row}\n" for row in rows)
                  + "".join(f"f {a + 1} {b + 1} {c + 1}\n" for a, b, c in TETRAHEDRON_FACES)),
        "a.ply": (ply_header.format("ascii") + "".join(f"{row}\n" for row in rows)
                  + "".join(f"3 {a} {b} {c}\n" for a, b, c in TETRAHEDRON_FACES)),
        "a.stl": ("solid a\n"
                  + "".join("facet normal 0 0 0\nouter loop\n" + "".join(f"vertex {rows[i]}\n" for i in face)
                            + "endloop\nendfacet\n" for face in TETRAHEDRON_FACES)
                  + "endsolid a\n")}
    return {name: text.encode() for name, text in text_files.items()}, {
        "b.ply": (ply_header.format("binary_little_endian").encode() + TETRAHEDRON_POSITIONS.tobytes()
                  + b"".join(struct.pack("<B3i", 3, *face) for face in TETRAHEDRON_FACES)),
        "b.stl": (bytes(80) + struct.pack("<I", 4)
                  + b"".join(bytes(12) + TETRAHEDRON_POSITIONS[face].tobytes() + bytes(2)
                             for face in TETRAHEDRON_FACES))}


class InputFileTest(ToolTestCase):
    def generate_decimal_comma_locale(self):
        """Compiles de_DE.UTF-8 into a temporary directory, and returns a process environment that selects it."""
        locale_directory = tempfile.TemporaryDirectory()
        self.addCleanup(locale_directory.cleanup)
        subprocess.run(["localedef", "-i", "de_DE", "-f", "UTF-8", f"{locale_directory.name}/de_DE.UTF-8"], check=True)
        process_environment = {**os.environ, "LOCPATH": locale_directory.name, "LC_ALL": "de_DE.UTF-8"}
        # printf(1) calls setlocale, which falls back to the C locale without an error if LC_ALL cannot be loaded.
        self.assertEqual(subprocess.check_output(["printf", "%.1f", "1"], env=process_environment), b"1,0")
        return process_environment

    def bake_and_relight(self, *arguments, **options):
        self.run_tool("prt", *arguments, "-o", "out.glb", **options)
        return self.run_eval("out.glb", "--env", "1,1,1")

    def bake_unique_vertices(self, name, **options):
        return np.unique(self.bake_and_relight(name, **options).round(4) + 0, axis=0)

    def test_mesh_imports_identically_from_every_format_and_text_variant(self):
        text_files, binary_files = encode_tetrahedron()
        Path("a.obj").write_bytes(text_files["a.obj"])
        expected = self.bake_unique_vertices("a.obj")
        subprocess.run(["assimp", "export", "a.obj", "c.fbx", "-ffbxa"], check=True, capture_output=True)
        subprocess.run(["assimp", "export", "a.obj", "c.gltf", "-fgltf2"], check=True, capture_output=True)
        subprocess.run(["assimp", "export", "a.obj", "c.glb", "-fglb2"], check=True, capture_output=True)
        # Assimp declares centimeters.
        Path("c.fbx").write_bytes(re.sub(rb'("UnitScaleFactor".*, )1\b', rb"\g<1>100", Path("c.fbx").read_bytes()))
        text_files["c.gltf"] = Path("c.gltf").read_bytes()
        files = {**text_files, **binary_files, **{name: Path(name).read_bytes() for name in ["c.fbx", "c.glb"]}}
        files |= {f"Gr\xf6\xdfe 1 {name.upper()}": data for name, data in files.items()}
        files |= {f"crlf-{name}": data.replace(b"\n", b"\r\n") for name, data in text_files.items()}
        files |= {f"bom-{name}": b"\xef\xbb\xbf" + data for name, data in text_files.items()}
        files |= {f"no-final-newline-{name}": data.rstrip() for name, data in text_files.items()}
        files["points-and-lines.obj"] = text_files["a.obj"] + b"v 9 9 9\np 5\nl 1 5\n"
        files["commas.obj"] = text_files["a.obj"].replace(b".", b",")
        self.assertNotEqual(files["commas.obj"], text_files["a.obj"])
        self.assertIn(b"v 0,0 3,25 0,0\n", files["commas.obj"])
        process_environment = self.generate_decimal_comma_locale()
        for name, data in files.items():
            with self.subTest(name):
                Path(name).write_bytes(data)
                self.assert_close(self.bake_unique_vertices(name, env=process_environment), expected, 1e-4)

    def test_number_parsing_and_formatting_are_independent_of_the_locale(self):
        def collect_outputs(process_environment):
            with mock.patch.dict(os.environ, process_environment):
                names = bake_all_file_kinds(self)
                self.run_tool("sh", "0.5,1.25,2", "--exposure", -0.5, "-o", "sh.glsl")
                self.run_tool("lut", "split-sum", "--size", 4, "--format", "rg32f", "-o", "table.h")
                return {**{name: Path(name).read_bytes() for name in [*names, "sh.glsl", "table.h"]},
                        **{f"info {name}": self.run_tool("info", name, "--json").stdout for name in names},
                        "eval": self.run_tool("eval", "sh.json", input="0.5 0.25 1.5\n").stdout}

        expected, actual = collect_outputs({"LC_ALL": "C"}), collect_outputs(self.generate_decimal_comma_locale())
        self.assertEqual([name for name in expected if actual[name] != expected[name]], [])

    def test_windows_paths_resolve_despite_backslashes_and_case(self):
        Path("Maps").mkdir()
        write_image("Maps/Paint.PNG", QUADRANT_TEXTURE, "uint8")
        Path("Floor.MTL").write_bytes(b"\xef\xbb\xbfnewmtl paint\r\nKd 1 1 1\r\nmap_Kd .\\maps\\paint.png\r\n")
        Path("floor.obj").write_text(TEXTURED_FLOOR_OBJ + make_sensor_obj(-0.5, -0.5))
        self.assert_close(self.bake_and_relight("floor.obj", "--only", "sensor")[:, 6:], [1, 0, 0], 0.01)

    def assert_rejected(self, tool, name, *arguments):
        """Asserts exit status 1 and a one-line error message that contains the input file name `name`."""
        self.assertEqual(
            self.run_tool(tool, name, *arguments, expected_status=1, expected_stderr=name).stderr.count("\n"), 1)

    def test_truncated_scenes_are_rejected(self):
        text_files, binary_files = encode_tetrahedron()
        Path("a.obj").write_bytes(text_files["a.obj"])
        self.bake_and_relight("a.obj")
        for name, data in {**text_files, **binary_files, "c.glb": Path("out.glb").read_bytes()}.items():
            for length in {3, len(data) // 3, len(data) - 3 if name != "a.stl" else len(data) - 12}:
                with self.subTest(name=name, length=length):
                    Path(name).write_bytes(data[:length])
                    self.assert_rejected("sdf", name, "-o", "out.ktx2")

    def test_truncated_images_are_rejected(self):
        pixels = np.random.default_rng(1).random((64, 128, 3))
        for name in ["a.hdr", "a.exr", "a.png", "a.jpg", "a.tif", "a.tga", "a.bmp"]:
            data = Path(write_image(name, pixels)).read_bytes()
            for length in [20, len(data) // 2, len(data) * 9 // 10]:
                with self.subTest(name=name, length=length):
                    Path(name).write_bytes(data[:length])
                    self.assert_rejected("sh", name, "-o", "out.json")

    def test_invalid_scenes_are_rejected_by_every_scene_tool(self):
        write_image("image.png", QUADRANT_TEXTURE, "uint8")
        invalid_files = {
            "empty.obj": b"",
            "lfs.glb": b"version https://git-lfs.github.com/spec/v1\n",
            "image.obj": Path("image.png").read_bytes(),
            "lines.obj": b"v 0 0 0\nv 1 1 1\nl 1 2\n",
            "nan.obj": FLOOR_OBJ.replace("v 1 0 1", "v nan 0 1").encode(),
            "range.obj": (FLOOR_OBJ + "f 1 2 99\n").encode(),
            "utf16.obj": FLOOR_OBJ.encode("utf-16")}
        for name, data in invalid_files.items():
            Path(name).write_bytes(data)
            for tool, output, *flags in SCENE_COMMANDS:
                with self.subTest(name=name, tool=tool):
                    self.assert_rejected(tool, name, *flags, "-o", output)
        self.assertFalse([*Path().glob("out*"), *Path().glob(".*")])

    def test_unsupported_gltf_features_are_reported(self):
        for name in ["KHR_materials_volume", "KHR_materials_diffuse_transmission"]:
            self.bake_and_relight(write_gltf([{"mesh": 0}], extensionsUsed=[name]),
                                  expected_stderr=f"warning: scene.gltf: {name}")
        self.run_tool("prt", write_gltf([{"mesh": 0}], extensionsRequired=["KHR_gaussian_splatting"]), "-o", "out.glb",
                      expected_status=1, expected_stderr="KHR_gaussian_splatting")

    def test_special_characters_in_names_are_escaped(self):
        name = 'a*"\\ #x;\n}.hdr'
        write_image("sky.hdr", np.ones((4, 8, 3)))
        Path("sky.hdr").rename(name)
        self.run_tool("sh", name, "-o", "out.json", "--report", "report.json")
        self.assertEqual(self.read_info("out.json")["settings"]["input"], [name])
        self.assertEqual(json.loads(Path("report.json").read_text())["inputs"][0]["path"], name)
        self.run_tool("sh", name, "-o", "out.glsl")
        self.assertEqual([line[:2] for line in Path("out.glsl").read_text().splitlines() if "hdr" in line], ["//"])
        self.run_tool("sh", name, "-o", "out.json", "--depfile", "out.d",
                      expected_status=1, expected_stderr="rename it")
        Path("latin.obj").write_bytes(FLOOR_OBJ.replace("floor", "caf\xe9").encode("latin-1"))
        self.bake_and_relight("latin.obj")
        self.assertEqual(self.read_info("out.glb")["parts"], ["caf\xe9"])

    def test_version_2_files_load(self):
        # A 4 cd point light at height 2 gives irradiance 8 / distance^3.
        vertices = self.run_eval(SOURCE_DIRECTORY / "tests/frozen/2/constant-light.glb", "--env", "0,0,0")
        self.assert_close(vertices[:, 6], 8 / np.pi / np.linalg.norm(vertices[:, :3] - [0, 2, 0], axis=1) ** 3, 1e-4)
        for name in ["prt.glb", "glossy.glb", "wavelet.glb"]:
            path = SOURCE_DIRECTORY / "tests/frozen/2" / name
            info, vertices = self.read_info(path), self.run_eval(path, "--env", "1,2,3")
            self.assertEqual([info["version"], info["parts"]], [2, ["floor", "ceiling", "tiles", "tiles", "cloth"]])
            self.assert_close(info["bounds"], [[-2.48, 0, -1.24], [7, 1, 10.5]], 1e-5)
            self.assert_close(vertices[vertices[:, 2] > 7, 6:] / [1, 2, 3], 1, 0.05)

    def test_version_1_files_load_and_newer_versions_are_rejected(self):
        fixtures = SOURCE_DIRECTORY / "tests/frozen/1"
        for path in fixtures.iterdir():
            self.assertEqual(self.read_info(path)["version"], 1)
        for name in ["prt.glb", "glossy.glb", "wavelet.glb"]:
            vertices = self.run_eval(fixtures / name, "--env", "1,2,3")
            self.assert_close(vertices[vertices[:, 1] > 0.8, 6:] / [1, 2, 3], 1, 0.12)
        # The environment is (1 + direction)^3, whose mean is 2. The SDF query is the center of a sphere of radius 0.4.
        self.assert_close(self.run_eval(fixtures / "sh.json", queries=np.r_[np.eye(3), -np.eye(3)]).mean(0), 2, 0.06)
        self.assertLess(self.run_eval(fixtures / "sdf.ktx2", queries=[[0, 0.45, 0]]), -0.15)
        self.assertGreater(self.run_eval(fixtures / "cube.ktx2", queries=[[1, 0, 0, 0]])[0, 0], 6)
        for name in ["sh.json", "cube.ktx2", "prt.glb"]:
            Path(name).write_bytes((fixtures / name).read_bytes()
                                   .replace(b'"version":1', b'"version":9').replace(b'"version":\t1', b'"version":9'))
            self.run_tool("info", name, expected_status=1, expected_stderr="a newer bake")
        Path("probes.json").write_text(
            (fixtures / "probes.json").read_text().replace('"probes.records', f'"{fixtures}/probes.records'))
        self.run_tool("info", "probes.json", expected_status=1, expected_stderr="contains a directory")

    def test_nested_probes_of_format_version_2_can_be_evaluated(self):
        """A sun of irradiance (1, 2, 3) is overhead. Only the nested grid has probes under the roof at the origin."""
        light = self.run_eval(SOURCE_DIRECTORY / "tests/frozen/2/nested.json",
                              queries=[(0, 0, 0, 0, 1, 0), (8, 0, 0, 0, 1, 0), (8, 1, 0, 0.8, 0.6, 0)])
        self.assert_close(light, np.outer([0, 1, 0.6], [1, 2, 3]) / np.pi, 1e-3)


class ExecutionTest(ToolTestCase):
    def test_output_is_independent_of_thread_count(self):
        outputs = []
        for thread_count in (1, 2, 7):
            run_tool = self.run_tool
            self.run_tool = lambda *arguments: run_tool(*arguments, "--threads", thread_count)
            outputs.append({name: Path(name).read_bytes() for name in bake_all_file_kinds(self)})
            self.run_tool = run_tool
        self.assertEqual(
            [name for name in outputs[0] if not outputs[0][name] == outputs[1][name] == outputs[2][name]], [])

    def test_simd_instruction_sets_agree_within_tolerance(self):
        Path("scene.obj").write_text(FLOOR_OBJ + make_sphere_obj([0, 0.45, 0], 0.4, 6))
        environment, queries = self.write_linear_environment(), np.random.default_rng(1).random((50, 6))
        cpu_flags = set(Path("/proc/cpuinfo").read_text().split())
        up_to_avx2 = "avx2" if {"avx2", "fma"} <= cpu_flags else "baseline"
        has_avx512 = {"avx512f", "avx512dq", "avx512vl", "avx512bw"} <= cpu_flags
        expected_sets = {"": "avx512" if has_avx512 else up_to_avx2, "avx2": up_to_avx2, "baseline": "baseline"}
        for arguments, output, column_count in [
                (("ibl", environment, "--size", 16, "--format", "rgba32f"), "a.ktx2", 4),
                (("sh", environment), "a.json", 3),
                (("lut", "split-sum", "--format", "rg32f"), "a.ktx2", 2),
                (("sdf", "scene.obj"), "a.ktx2", 3),
                (("probes", "scene.obj", "--env", environment, "--grid", "2,2,2"), "a.json", 6),
                (("prt", "scene.obj", "--glossy", "--error", 0, "--max-edge", "none"), "a.glb", 0),
                (("wavelet", "scene.obj", "--error", 0, "--max-edge", "none"), "a.glb", 0)]:
            results, files = [], []
            for limit, expected_set in expected_sets.items():
                self.run_tool(*arguments, "-o", output, "--report", "report.json",
                              env={**os.environ, "BAKE_SIMD": limit})
                self.assertEqual(json.loads(Path("report.json").read_text())["simd"], expected_set)
                files.append(Path(output).read_bytes())
                results.append(self.run_eval(output, queries=queries[:, :column_count]) if column_count
                               else self.run_eval(output, "--env", environment))
            with self.subTest(arguments[0]):
                self.assert_close(results[1:], results[0], 3e-4)
                # Fused multiply-adds round differently, so equal bytes would mean that the same kernels ran.
                self.assertEqual(files[1] != files[2], expected_sets["avx2"] == "avx2")
        self.run_tool("sh", "1,1,1", "-o", "a.json", env={**os.environ, "BAKE_SIMD": "unknown"},
                      expected_status=2, expected_stderr="BAKE_SIMD")

    def test_transport_is_invariant_under_similarity_transforms(self):
        rng = np.random.default_rng(7)
        scene = FLOOR_OBJ + make_box_obj([-0.3, 0.2, -0.4], [0.2, 0.6, 0.1]) + make_sphere_obj([0.5, 0.3, 0.5], 0.25, 6)
        results = []
        for scale, translation_scale in [(1, 0), (1e-4, 5), (3e4, 20)]:
            rotation, _ = np.linalg.qr(rng.normal(size=(3, 3)))
            rotation, translation = rotation * np.linalg.det(rotation), translation_scale * rng.normal(size=3)
            Path("scene.obj").write_text("\n".join(
                "v %.9g %.9g %.9g" % tuple(scale * (rotation @ np.array(line.split()[1:], float) + translation))
                if line[0] == "v" else line for line in scene.splitlines()))
            write_image("sky.exr", 1 + make_latlong_directions(64) @ rotation)
            for tool in ["prt", "wavelet"]:
                self.run_tool(tool, "scene.obj", "--samples", 4096, "--max-edge", "none", "-o", "out.glb")
                results.append(self.run_eval("out.glb", "--env", "sky.exr")[:, 6:])
        for tool_index in range(2):
            self.assert_close(results[2 + tool_index::2], results[tool_index], 0.015)

    def test_size_limits_are_validated_before_baking(self):
        Path("floor.obj").write_text(make_box_obj([0, 0, 0], [1, 1, 1]))
        Path("huge.hdr").write_text("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y 40000 +X 80000\n")
        cpu_limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_CPU, (3, 3))}
        self.run_tool("sh", "huge.hdr", "-o", "out.json", expected_status=1, expected_stderr="limits", **cpu_limit)
        self.run_tool("sdf", "floor.obj", "--size", 2048, "-o", "out.ktx2",
                      expected_status=2, expected_stderr="limits", **cpu_limit)
        self.run_tool("probes", "floor.obj", "--env", "1,1,1", "--spacing", 0.001, "-o", "out.json",
                      expected_status=2, expected_stderr="limit", **cpu_limit)
        self.run_tool("prt", "floor.obj", "--max-edge", 1e-4, "-o", "out.glb",
                      expected_status=2, expected_stderr="triangles", **cpu_limit)

    @skipIf("address" in os.environ.get("BAKE_SANITIZE", ""), "ASan's shadow memory exceeds any RLIMIT_AS")
    def test_allocation_failure_is_reported_as_an_error(self):
        Path("box.obj").write_text(make_box_obj([0, 0, 0], [1, 1, 1]))
        memory_limit = {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))}
        for arguments in [("ibl", "1,1,1", "--size", 8192, "-o", "out.ktx2"),
                          ("sdf", "box.obj", "--size", 1024, "-o", "out.ktx2"),
                          ("prt", "box.obj", "--max-edge", 0.006, "--bands", 16, "-o", "out.glb")]:
            self.run_tool(*arguments, "--threads", 2,
                          expected_status=1, expected_stderr="out of memory", **memory_limit)
        self.assertEqual(os.listdir(), ["box.obj"])
        self.run_tool("prt", "box.obj", "--glossy", "--threads", 2, "-o", "out.glb", **memory_limit)

    def test_floating_point_overflow_writes_no_output(self):
        self.run_tool("sh", "3e38,3e38,3e38", "-o", "out.json", expected_status=1)
        self.run_tool("ibl", "1e9,1e9,1e9", "--size", 4, "-o", "out.ktx2", expected_status=1)
        self.assertEqual(os.listdir(), [])

    def test_write_failures_and_signals_preserve_existing_outputs(self):
        Path("scene.obj").write_text(FLOOR_OBJ)
        arguments = ("probes", "scene.obj", "--env", "1,1,1", "-o", "out.json", "--depfile", "out.d")
        self.run_tool(*arguments, "--grid", "2,2,2")
        original_files = {path: path.read_bytes() for path in Path().iterdir()}
        self.run_tool(*arguments, "--grid", "4,4,4", expected_status=1, expected_stderr="cannot write",
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (30000, 30000)))
        self.run_tool(*arguments, "--report", "/proc/report.json",
                      expected_status=1, expected_stderr="cannot write /proc/report.json")
        for signal_number in [signal.SIGINT, signal.SIGTERM, signal.SIGKILL]:
            self.assertEqual({path: path.read_bytes() for path in Path().iterdir()}, original_files)
            process = subprocess.Popen(make_command(*arguments, "--samples", 1000000),
                                       preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL))
            while process.poll() is None and len(os.listdir()) == len(original_files):
                time.sleep(0.01)
            process.send_signal(signal_number)
            self.assertEqual(process.wait(), -signal_number)
        self.assertEqual({path: path.read_bytes() for path in original_files}, original_files)
