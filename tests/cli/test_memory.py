"""Fails allocations in turn, and limits the address space. A run must give the right bytes or an error message.

By default, one allocation fails for each call site in the executables. With BAKE_EXHAUSTIVE set, one fails for each
call stack in the executables, and for each call site in the shared libraries.
"""
import os
import resource
import subprocess
from pathlib import Path
from unittest import skipIf

from support import (BUILD_DIRECTORY, ToolTestCase, make_command, make_latlong_directions, make_sphere_obj, write_gltf,
                     write_image)
from test_scene import QUADRANT_TEXTURE, TEXTURED_FLOOR_OBJ

IS_EXHAUSTIVE = bool(os.environ.get("BAKE_EXHAUSTIVE"))
EXECUTABLE_OWNER = "0"  # See failing_allocator.c.
ALLOCATOR_ENVIRONMENT = {**os.environ, "LD_PRELOAD": str(BUILD_DIRECTORY / "tests/libfailing_allocator.so")}
LOG_FLAGS = ("--depfile", "out/log.d", "--file-list", "out/log.files", "--report", "/dev/null")
LIGHT_FLAGS = ("--env", "sky.hdr", "--sun", "1,2,3")


def run_and_collect(arguments, **options):
    """Returns the process's result, and its standard output and files. Empties the output directory."""
    result = subprocess.run(make_command(*arguments), input=b"0 1 0\n", capture_output=True, timeout=120, **options)
    files = {path.name: path.read_bytes() for path in Path("out").iterdir()}
    for name in files:
        Path("out", name).unlink()
    return result, (result.stdout, files)


@skipIf("address" in os.environ.get("BAKE_SANITIZE", ""), "ASan replaces the allocator, and exceeds any RLIMIT_AS")
class MemoryTest(ToolTestCase):
    def setUp(self):
        super().setUp()
        Path("out").mkdir()
        write_image("sky.hdr", 1 + make_latlong_directions(8))
        write_image("paint.png", QUADRANT_TEXTURE, "uint8")
        Path("floor.mtl").write_text("newmtl paint\nmap_Kd paint.png\n")
        Path("scene.obj").write_text(TEXTURED_FLOOR_OBJ + make_sphere_obj([0, 0.45, 0], 0.4, 3))

    def check_result(self, arguments, expected_outputs, **options):
        """Returns the error message, which is empty if the run succeeded."""
        result, outputs = run_and_collect(arguments, **options)
        message = result.stderr.decode(errors="replace")
        if result.returncode == 0:
            self.assertTrue(outputs == expected_outputs, f"exit status 0 with different outputs: {message}")
            return ""
        self.assertIn(result.returncode, (1, 127), message)  # The dynamic loader exits with 127.
        self.assertRegex(message, r"(?i)error|memory|libgomp")
        self.assertFalse([name for name in outputs[1] if outputs[1][name] != expected_outputs[1].get(name)], message)
        return message

    def sweep_allocations(self, *arguments, includes_libraries=IS_EXHAUSTIVE):
        arguments = (*arguments, "--threads", 1)
        result, expected_outputs = run_and_collect(arguments, env={**ALLOCATOR_ENVIRONMENT, "ALLOCATION_LOG": "log"})
        self.assertEqual(result.returncode, 0, result.stderr)
        first_allocations = {}
        for owner, index, *stack in map(str.split, Path("log").read_text().splitlines()):
            if owner == EXECUTABLE_OWNER:
                first_allocations.setdefault(tuple(stack if IS_EXHAUSTIVE else stack[:2]), (owner, index))
            elif includes_libraries:
                first_allocations.setdefault(tuple(stack[:2]), (owner, index))
        error_count = 0
        for owner, index in first_allocations.values():
            with self.subTest(command=" ".join(map(str, arguments)), FAILED_ALLOCATION=f"{owner} {index}"):
                message = self.check_result(arguments, expected_outputs,
                                            env={**ALLOCATOR_ENVIRONMENT, "FAILED_ALLOCATION": f"{owner} {index}"})
                error_count += bool(message)
                if message and owner == EXECUTABLE_OWNER:
                    # Not "out of memory in a library", which is a crash that the signal handler has reported.
                    self.assertRegex(message, r"\Abake-\w+: error: .*(out of|allocate) memory\n\Z")
        self.assertGreater(error_count, 5)

    def test_sh(self):
        self.sweep_allocations("sh", "sky.hdr", "-o", "out/sh.json", "--window", "auto", *LOG_FLAGS)

    def test_ibl(self):
        self.sweep_allocations("ibl", "sky.hdr", "--size", 8, "-o", "out/a.ktx2", "--irradiance", "out/b.dds",
                               "--irradiance-size", 4, "--skybox", "out/c.ktx", "--sh", "out/d.glsl")

    def test_lut(self):
        self.sweep_allocations("lut", "split-sum", "--size", 4, "--compress", "zstd", "-o", "out/a.ktx2")

    def test_prt(self):
        self.sweep_allocations("prt", "scene.obj", "--glossy", "--bands", 2, "--samples", 16, "--max-edge", 1,
                               "-o", "out/a.glb")

    def test_wavelet(self):
        self.sweep_allocations("wavelet", "scene.obj", "--size", 16, "--samples", 16, "-o", "out/a.glb")

    def test_sdf(self):
        self.sweep_allocations("sdf", "scene.obj", "--size", 8, "-o", "out/a.vf")

    def test_probes(self):
        scene = write_gltf([{"mesh": 0}], {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}},
                           textures=[{"source": 0}], images=[{"uri": "paint.png"}])
        self.sweep_allocations("probes", scene, *LIGHT_FLAGS, "--grid", "2,1,1", "--bounds=-1,0,-1,1,1,1",
                               "--samples", 1, "-o", "out/a.json")

    def test_probe_placement(self):
        self.sweep_allocations("probes", "scene.obj", "--sun", "1,1,1", "--prepare", "--bounces", 0, "--samples", 1,
                               "--target", "bevy", "-o", "out/prepared")

    def test_render(self):
        self.sweep_allocations("render", "scene.obj", *LIGHT_FLAGS, "--width", 4, "--height", 4, "--samples", 1,
                               "-o", "out/a.exr")

    def test_merge_info_and_eval(self):
        for index in (1, 2):
            self.run_tool("prt", "scene.obj", "--samples", 16, "--shard", f"{index}/2", "-o", f"shard{index}")
        self.run_tool("merge", "shard1", "shard2", "-o", "a.glb")
        self.sweep_allocations("merge", "shard1", "shard2", "-o", "out/a.glb")
        self.sweep_allocations("info", "a.glb", "--json")
        self.sweep_allocations("eval", "a.glb", "--env", "sky.hdr")

    def test_address_space_limits(self):
        write_image("paint.tga", QUADRANT_TEXTURE, "uint8")  # Decoded by OpenImageIO.
        Path("floor.mtl").write_text("newmtl paint\nmap_Kd paint.tga\n")
        Path("sphere.obj").write_text(make_sphere_obj([0, 0, 0], 1, 24))
        for arguments in [("sdf", "sphere.obj", "--size", 16, "-o", "out/a.ktx2"),
                          ("prt", "scene.obj", "--glossy", "--samples", 16, "-o", "out/a.glb"),
                          ("wavelet", "sphere.obj", "--size", 16, "--bounces", 0, "-o", "out/a.glb")]:
            arguments = (*arguments, "--threads", 2)
            expected_outputs, messages = run_and_collect(arguments)[1], []
            for limit in range(40 << 20, 4 << 30, (4 if IS_EXHAUSTIVE else 24) << 20):
                with self.subTest(tool=arguments[0], RLIMIT_AS=limit):
                    messages.append(self.check_result(
                        arguments, expected_outputs,
                        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit))))
                if messages[-3:] == ["", "", ""]:
                    break
            self.assertEqual((bool(messages[0]), messages[-1]), (True, ""))
