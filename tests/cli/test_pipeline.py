"""Make and Ninja integration, reports, checksums and shards."""
import json
import os
import subprocess
from pathlib import Path

import numpy as np

from support import (BUILD_DIRECTORY, FLOOR_OBJ, SOURCE_DIRECTORY, ToolTestCase, bake_all_file_kinds, make_box_obj,
                     make_sphere_obj, write_image)
from test_scene import QUADRANT_TEXTURE, TEXTURED_FLOOR_OBJ

PROCESS_ENVIRONMENT = {**os.environ, "PATH": f"{BUILD_DIRECTORY}/bin:{os.environ['PATH']}"}


def run_build(*command):
    """Runs `command`, and returns the sorted output paths from the tools' summary lines."""
    result = subprocess.run(command, env=PROCESS_ENVIRONMENT, check=True, stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT, text=True)
    return sorted(
        line.split(": ")[1].removesuffix(" and 3 more") for line in result.stdout.splitlines()
        if line.startswith("bake-") and line.endswith(" s"))


def touch_as_newest(path):
    """Moves every mtime back 10 s and then touches `path`, so that timestamp granularity does not matter."""
    for other_path in Path().rglob("*"):
        os.utime(other_path, ns=(0, other_path.stat().st_mtime_ns - 10 ** 10))
    Path(path).touch()


class PipelineTest(ToolTestCase):
    def write_textured_obj(self, path, texture_name):
        write_image(Path(path).parent / texture_name, QUADRANT_TEXTURE, "uint8")
        Path(path).with_suffix(".mtl").write_text(f"newmtl paint\nmap_Kd {texture_name}\n")
        Path(path).write_text(TEXTURED_FLOOR_OBJ.replace("floor.mtl", Path(path).stem + ".mtl"))

    def test_make_rebuilds_only_the_dependents_of_a_modified_file(self):
        Path("assets/props").mkdir(parents=True)
        names_with_metacharacters = ["my $5 #1.png", "a=b [1] 100%.png"]
        self.write_textured_obj("assets/props/a.obj", names_with_metacharacters[0])
        self.write_textured_obj("assets/b.obj", names_with_metacharacters[1])
        write_image("assets/sky.hdr", np.ones((8, 16, 3)))
        outputs = sorted(f"baked/{name}" for name in [
            "props/a.prt.glb", "props/a.sdf.ktx2", "props/a.probes.json", "b.wavelet.glb", "b.glossy.glb",
            "sky.ibl.ktx2", "sky.sh.json", "split-sum.ktx2"])
        Path("Makefile").write_text(
            f"include {SOURCE_DIRECTORY}/pipeline/bake.mk\nBAKE_FLAGS_probes = --env assets/sky.hdr --grid 2,2,2\n"
            f"all: {' '.join(outputs)}\n"
        )
        self.assertEqual(run_build("make", "-sj4"), outputs)
        self.assertEqual(run_build("make", "-s"), [])
        for modified, expected in [
                (f"props/{names_with_metacharacters[0]}", ["props/a.probes.json", "props/a.prt.glb"]),
                (names_with_metacharacters[1], ["b.glossy.glb", "b.wavelet.glb"]),
                ("sky.hdr", ["props/a.probes.json", "sky.ibl.ktx2", "sky.sh.json"])]:
            touch_as_newest(f"assets/{modified}")
            self.assertEqual(run_build("make", "-s"), [f"baked/{name}" for name in expected])

    def test_ninja_parses_the_depfile(self):
        self.write_textured_obj("a.obj", "my $5 #1.png")
        Path("build.ninja").write_text(
            "rule prt\n  command = bake-prt $in -o $out --depfile a.d\n  depfile = a.d\nbuild my$ a.glb: prt a.obj\n")
        self.assertEqual([run_build("ninja"), run_build("ninja")], [["my a.glb"], []])
        Path("my $5 #1.png").touch()
        self.assertEqual(run_build("ninja"), ["my a.glb"])

    def test_report_lists_files_settings_warnings_and_resource_usage(self):
        Path("floor.obj").write_text("mtllib gone.mtl\n" + FLOOR_OBJ)
        self.run_tool("prt", "floor.obj", "--samples", 64, "--glossy", "--max-edge", "none", "-o", "out.glb",
                      "--report", "report.json")
        report = json.loads(Path("report.json").read_text())
        for key, name in [("inputs", "floor.obj"), ("outputs", "out.glb")]:
            self.assertEqual(report[key], [{"path": name, "bytes": Path(name).stat().st_size}])
        # Each vertex also traces one ray for its clearance, and one to test whether it is enclosed.
        # The search for windows traces 256.
        self.assertEqual(report["rays"], 4 * (64 + 2) + 256)
        self.assertEqual(report["errors"], {"compression": 0, "noise": 0, "above_noise_target": 0})
        self.assertEqual(report["settings"], self.read_info("out.glb")["settings"])
        self.assertIn("gone.mtl", report["warnings"][0])
        self.assertTrue(0 < report["seconds"] < 300 and report["cpu_seconds"] > 0 and report["peak_bytes"] > 1e6)

    def test_bit_flip_or_truncation_is_detected_in_every_file_kind(self):
        rng = np.random.default_rng(1)
        names = bake_all_file_kinds(self)
        for name, opened_name in [*zip(names, names), ("probes.depths.ktx2", "probes.json"),
                                  ("probes.planes.ktx2", "probes.json")]:
            self.run_tool("info", opened_name)
            data = Path(name).read_bytes()
            offsets = [
                offset for offset in rng.integers(len(data) - 12, size=6) if not data[offset:offset + 1].isspace()]
            self.assertTrue(offsets, f"no byte of {name} was selected for a bit flip")
            for corrupt_data in [
                    data[:len(data) * 9 // 10], *(data[:i] + bytes([data[i] ^ 1]) + data[i + 1:] for i in offsets)]:
                Path(name).write_bytes(corrupt_data)
                self.run_tool("info", opened_name, expected_status=1, expected_stderr=opened_name)
            Path(name).write_bytes(data)
        Path("sh.json").write_bytes(b"\xef\xbb\xbf" + Path("sh.json").read_bytes().replace(b"\n", b"\r\n"))
        self.assertEqual(self.read_info("sh.json")["kind"], "sh")


class ShardTest(ToolTestCase):
    def setUp(self):
        super().setUp()
        write_image("paint.png", QUADRANT_TEXTURE, "uint8")
        Path("floor.mtl").write_text("newmtl paint\nmap_Kd paint.png\n")
        Path("scene.obj").write_text(TEXTURED_FLOOR_OBJ + make_sphere_obj([0, 0.45, 0], 0.4, 12)
                                     + make_box_obj([0.5, 0, 0.5], [0.9, 0.5, 0.9]))
        for directory in ["unsharded", "merged"]:
            Path(directory).mkdir()

    def test_merge_needs_no_inputs_and_is_byte_identical_to_an_unsharded_bake(self):
        mesh_flags = ("--max-edge", 0.055, "--samples", 64)
        commands = {
            "prt.glb": ("prt", *mesh_flags, "--env", "1,2,3"),
            "glossy.glb": ("prt", *mesh_flags, "--glossy", "--bands", 3),
            "wavelet.glb": ("wavelet", *mesh_flags, "--size", 16, "--exclude", "box"),
            "sdf.ktx2": ("sdf", "--size", 100, "--format", "r8"),
            "sdf.vf": ("sdf", "--size", 20),
            "probes.json": ("probes", "--sun", "1,2,3", "--grid", "9,5,9", "--samples", 1024),
            "bevy.ktx2": ("probes", "--env", "1,1,1", "--grid", "9,5,9", "--samples", 1024, "--target", "bevy")}
        for name, (tool, *flags) in commands.items():
            self.run_tool(tool, "scene.obj", *flags, "-o", f"unsharded/{name}")
            self.run_tool(tool, "scene.obj", *flags, "--prepare", "-o", "prepared")
            for shard_index, shard_flags in [(1, ()), (2, ("--prepared", "prepared")), (3, ("--threads", 7))]:
                self.run_tool(tool, "./scene.obj", *flags, *shard_flags, "--shard", f"{shard_index}/3",
                              "-o", f"{name}.{shard_index}")
        Path("scene.obj").unlink()
        for name in commands:
            self.run_tool("merge", f"{name}.2", f"{name}.3", f"{name}.1", "-o", f"merged/{name}")
        self.assertEqual(len(os.listdir("unsharded")), 11)
        for name in os.listdir("unsharded"):
            self.assertTrue(Path("unsharded", name).read_bytes() == Path("merged", name).read_bytes(), name)

    def test_nested_probe_grids_merge_to_the_same_bytes(self):
        Path("level.obj").write_text(make_box_obj([-90, -1, -90], [90, 0, 90]) + make_box_obj([0, 0, 0], [3, 2, 1]))
        command = ("probes", "level.obj", "--sun", "1,2,3", "--bounces", 0, "--noise", 0.1)
        self.run_tool(*command, "-o", "unsharded/out.json", expected_stderr="grids")
        self.run_tool(*command, "--prepare", "-o", "prepared")
        self.run_tool(*command, "--prepared", "prepared", "--shard", "1/2", "-o", "part1")
        self.run_tool(*command, "--threads", 3, "--shard", "2/2", "-o", "part2")
        self.run_tool("merge", "part2", "part1", "-o", "merged/out.json")
        for name in ["out.json", "out.records.ktx2", "out.planes.ktx2", "out.depths.ktx2"]:
            self.assertTrue(Path("unsharded", name).read_bytes() == Path("merged", name).read_bytes(), name)

    def test_adaptive_bake_merges_to_the_same_bytes_and_noise(self):
        for tool, *flags in [("prt", "--max-edge", 0.055), ("prt", "--glossy", "--bands", 2, "--max-edge", 0.2),
                             ("wavelet", "--size", 16, "--max-edge", 0.2, "--sun", "1,2,1")]:
            command = (tool, "scene.obj", *flags, "--noise", 0.05, "--max-samples", 500)
            self.run_tool(*command, "-o", "unsharded/out.glb", "--report", "unsharded.json")
            self.run_tool(*command, "--prepare", "-o", "prepared")
            for shard_index in (1, 2):
                self.run_tool(*command, "--prepared", "prepared", "--shard", f"{shard_index}/2",
                              "-o", f"part{shard_index}")
            self.run_tool("merge", "part2", "part1", "-o", "merged/out.glb", "--report", "merged.json")
            self.assertTrue(Path("unsharded/out.glb").read_bytes() == Path("merged/out.glb").read_bytes(), tool)
            unsharded, merged = (json.loads(Path(f"{name}.json").read_text()) for name in ["unsharded", "merged"])
            self.assertEqual((merged["errors"], merged["summary"]), (unsharded["errors"], unsharded["summary"]))
            self.assertTrue(0.002 < merged["errors"]["noise"] < 0.2, merged["errors"])
            self.assertRegex(merged["summary"], r"; noise [\d.]+% at \d+ paths")
            self.assertEqual(self.read_info("merged/out.glb")["settings"]["max-samples"], 500)
        self.run_tool(tool, "scene.obj", *flags, "--noise", 0.05, "--max-samples", 400, "--prepared", "prepared",
                      "-o", "out.glb", expected_status=1, expected_stderr="another bake")

    def test_fixed_sample_count_excludes_the_noise_options(self):
        for tool in ["prt", "wavelet"]:
            for flags in [("--noise", 0.1), ("--max-samples", 99)]:
                self.run_tool(tool, "scene.obj", "--samples", 8, *flags, "-o", "out.glb",
                              expected_status=2, expected_stderr="--samples fixes")

    def test_merge_names_a_missing_duplicate_corrupt_or_mismatched_shard(self):
        def bake_shard(name, shard, *flags, tool="prt"):
            self.run_tool(tool, "scene.obj", "--shard", shard, *flags, "-o", name)

        for shard_index in (1, 2, 3):
            bake_shard(f"p{shard_index}", f"{shard_index}/3")
        bake_shard("seeded", "3/3", "--seed", 5)
        bake_shard("noisier", "3/3", "--noise", 0.1)
        bake_shard("of4", "3/4")
        bake_shard("volume", "3/3", tool="sdf")
        Path("cut").write_bytes(Path("p3").read_bytes()[:-9])
        write_image("paint.png", QUADRANT_TEXTURE[::-1], "uint8")
        bake_shard("retextured", "3/3")
        for last_shard, expected_stderr in [
                ((), "shard 3 of 3 is missing"),
                (("p2",), "p2 repeats shard 2"),
                (("seeded",), "seeded is from another bake than p1: its seed"),
                (("noisier",), "noisier is from another bake than p1: its noise"),
                (("of4",), "of4 is one of 4"),
                (("volume",), "bake-sdf"),
                (("cut",), "cut: the file is corrupt"),
                (("retextured",), "other contents"),
                (("scene.obj",), "scene.obj: this is not a shard")]:
            self.run_tool("merge", "p1", "p2", *last_shard, "-o", "out.glb",
                          expected_status=1, expected_stderr=expected_stderr)
        self.assertFalse(Path("out.glb").exists())
        self.assertEqual(self.read_info("p2")["number"], 2)
        for invalid_shard in ["0/3", "4/3", "1", "1/3x"]:
            self.run_tool("prt", "scene.obj", "--shard", invalid_shard, "-o", "shard",
                          expected_status=2, expected_stderr="--shard")

    def test_gnu_parallel_example_matches_an_unsharded_bake(self):
        command = ("bake-wavelet", "scene.obj", "--size", "16")
        run_build(SOURCE_DIRECTORY / "examples/cluster/parallel.sh", "3", "merged/my file.glb", *command)
        run_build(*command, "-o", "unsharded/my file.glb")
        self.assertEqual(Path("merged/my file.glb").read_bytes(), Path("unsharded/my file.glb").read_bytes())
