"""When bake.mk and Bake.cmake bake again, and the files and examples that they build."""
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import numpy as np

from support import BUILD_DIRECTORY, SOURCE_DIRECTORY, ToolTestCase, make_box_obj, write_image
from test_pipeline import PROCESS_ENVIRONMENT
from test_robustness import encode_tetrahedron
from test_scene import QUADRANT_TEXTURE, TEXTURED_FLOOR_OBJ

PROBE_FLAGS = "--env 1,1,1 --grid 1,1,1 --bounds=-1,1,-1,1,2,1 --samples 1"
INCLUDE_RULES = f"include {SOURCE_DIRECTORY}/pipeline/bake.mk\n"


def wait_for_new_timestamp():
    """Returns once a new file's mtime is greater than that of every existing file."""
    Path("clock").touch()
    start_time = os.stat("clock").st_mtime_ns
    while os.stat("clock").st_mtime_ns == start_time:
        time.sleep(0.001)
        Path("clock").touch()


class BuildTestCase(ToolTestCase):
    def run_build(self, *command, should_fail=False):
        """Returns the sorted base names of the outputs that were baked, or the log if `should_fail`."""
        wait_for_new_timestamp()
        result = subprocess.run(command, env=PROCESS_ENVIRONMENT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                                text=True)
        wait_for_new_timestamp()
        self.assertEqual(result.returncode != 0, should_fail, result.stdout)
        return result.stdout if should_fail else sorted(
            Path(path).name for path in re.findall(r"^bake-\w+: (.*?)(?: and \d+ more)?: .* s$", result.stdout, re.M))


class RebuildScenarios:
    """A subclass has configure(flags, source), build_command, output_path and assert_no_work()."""

    def setUp(self):
        super().setUp()
        Path("assets/maps").mkdir(parents=True)
        write_image("assets/maps/my $5 #1.png", QUADRANT_TEXTURE, "uint8")
        Path("assets/floor.mtl").write_text("newmtl paint\nmap_Kd maps/my $5 #1.png\n")
        Path("assets/floor.obj").write_text(TEXTURED_FLOOR_OBJ)
        self.configure(PROBE_FLAGS, "floor.obj")

    def assert_rebakes_once(self):
        """Returns the baked manifest, which has the textures' checksums."""
        self.assertEqual(self.run_build(*self.build_command), ["floor.probes.json"])
        self.assert_no_work()
        return Path(self.output_path).read_text()

    def test_changed_flag(self):
        original = self.assert_rebakes_once()
        self.configure(PROBE_FLAGS + " --bands 2", "floor.obj")
        self.assertNotEqual(self.assert_rebakes_once(), original)
        self.configure(PROBE_FLAGS, "floor.obj")
        self.assertEqual(self.assert_rebakes_once(), original)

    def test_file_that_returns_with_its_old_mtime(self):
        self.configure(PROBE_FLAGS + " --allow-missing-textures", "floor.obj")
        original = self.assert_rebakes_once()
        for path, restored_path in [("floor.mtl", "Floor.MTL"), ("maps", "maps"),
                                    ("maps/my $5 #1.png", "my $5 #1.png")]:
            Path("assets", path).rename("away")
            self.assertNotEqual(self.assert_rebakes_once(), original)
            Path("assets/unrelated").write_text(path)
            self.assertEqual(self.run_build(*self.build_command), [])
            Path("away").rename(Path("assets", restored_path))
            self.assertEqual(self.assert_rebakes_once(), original)

    def test_required_texture_fails_the_build_until_it_returns(self):
        original = self.assert_rebakes_once()
        Path("assets/maps").rename("away")
        for _ in range(2):
            self.assertIn("--allow-missing-textures", self.run_build(*self.build_command, should_fail=True))
        Path("away").rename("assets/maps")
        self.assertEqual(self.assert_rebakes_once(), original)

    def test_git_lfs_pointer_that_is_replaced_by_its_file(self):
        library = Path("assets/floor.mtl").read_text()
        Path("assets/floor.mtl").write_text("version https://git-lfs.github.com/spec/v1\n")
        untextured = self.assert_rebakes_once()
        Path("assets/floor.mtl").write_text(library)
        self.assertNotEqual(self.assert_rebakes_once(), untextured)

    def test_source_that_changes_format(self):
        Path("old.ply").write_bytes(encode_tetrahedron()[0]["a.ply"])
        self.assert_rebakes_once()
        Path("assets/floor.obj").unlink()
        Path("old.ply").rename("assets/floor.ply")
        self.configure(PROBE_FLAGS, "floor.ply")
        self.assertIn("floor.ply", self.assert_rebakes_once())

    def test_deleted_secondary_output(self):
        self.assert_rebakes_once()
        Path(self.output_path).with_suffix(".depths.ktx2").unlink()
        self.assert_rebakes_once()
        self.run_tool("info", self.output_path)


class MakeRebuildTest(RebuildScenarios, BuildTestCase):
    build_command, output_path = ("make",), "baked/floor.probes.json"

    def configure(self, flags, _):
        Path("Makefile").write_text(f"{INCLUDE_RULES}archive: BAKE_FLAGS_probes = {flags}\n"
                                    f"archive: {self.output_path} ; cp $< $@\n")

    def assert_no_work(self):
        self.assertEqual(subprocess.check_output(["make", "--no-print-directory"], text=True),
                         "make: 'archive' is up to date.\n")
        self.assertEqual(subprocess.run(["make", "-q"]).returncode, 0)


class NinjaRebuildTest(RebuildScenarios, BuildTestCase):
    build_command, output_path = ("cmake", "--build", "my build"), "my build/baked/floor.probes.json"
    generator = "Ninja"

    def configure(self, flags, source):
        Path("CMakeLists.txt").write_text(
            "cmake_minimum_required(VERSION 4.4)\nproject(user NONE)\nadd_executable(bake::bake-probes IMPORTED)\n"
            f"set_property(TARGET bake::bake-probes PROPERTY IMPORTED_LOCATION {BUILD_DIRECTORY}/bin/bake-probes)\n"
            f"include({SOURCE_DIRECTORY}/pipeline/Bake.cmake)\nadd_custom_target(game ALL)\n"
            f"bake_add(game probes assets/{source} baked/floor.probes.json {flags})\n")
        self.run_build("cmake", "-S", ".", "-B", "my build", "-G", self.generator)

    def assert_no_work(self):
        self.assertNotIn("Generating", subprocess.check_output(self.build_command, text=True))


class CMakeMakefileRebuildTest(NinjaRebuildTest):
    generator = "Unix Makefiles"


class MakeRuleTest(BuildTestCase):
    def setUp(self):
        super().setUp()
        Path("assets").mkdir()
        write_image("assets/sky.hdr", np.ones((8, 16, 3)))
        Path("assets/box.obj").write_text(make_box_obj([0, 0, 0], [1, 1, 1]))

    def test_each_engine_has_its_own_files(self):
        targets = {
            "sky.ibl.dds": "none", "sky.bevy.ibl.ktx2": "bevy", "sky.threejs.ibl.ktx2": "threejs",
            "sky.babylon.ibl.dds": "babylon", "sky.filament.ibl.ktx": "filament", "sky.babylon.sh.json": "babylon",
            "split-sum.babylon.dds": "babylon", "split-sum.ktx2": "none", "box.probes.json": "none",
            "box.bevy.probes.ktx2": "bevy", "box.threejs.probes.ktx2": "threejs", "box.unity.sdf.vf": "unity",
            "box.godot.sdf.exr": "godot"}
        Path("Makefile").write_text(
            f"{INCLUDE_RULES}BAKE_FLAGS_probes = {PROBE_FLAGS}\nBAKE_FLAGS_sdf = --size 8\nBAKE_FLAGS_lut = --size 8\n"
            "BAKE_FLAGS_ibl = --size 8\nBAKE_FLAGS_filament_ibl = --skybox $(@:.ibl.ktx=.skybox.ktx)\n"
            f"all: $(addprefix baked/,box.probes.depths.ktx2 {' '.join(targets)})\n")
        self.assertEqual(self.run_build("make", "-j2"), sorted(targets))
        self.assertEqual({name: self.read_info(f"baked/{name}")["settings"]["target"] for name in targets}, targets)
        self.assertEqual(self.run_build("make"), [])
        for name in ["sky.filament.skybox.ktx", "box.unity.sdf.vf.json", "box.probes.depths.ktx2"]:
            Path("baked", name).unlink()
        self.assertEqual(self.run_build("make"), ["box.probes.json", "box.unity.sdf.vf", "sky.filament.ibl.ktx"])
        self.assertEqual(self.run_build("make", "BAKE_FLAGS_bevy_ibl=--levels 2"), ["sky.bevy.ibl.ktx2"])

    def test_built_in_rules_do_not_chain_to_a_table_header(self):
        Path("Makefile").write_text(f"{INCLUDE_RULES}BAKE_FLAGS_lut = --size 4\nall: baked/kulla-conty.h\n")
        self.assertEqual(self.run_build("make"), ["kulla-conty.h"])
        self.assertEqual(subprocess.check_output(["make", "-sn"], text=True), "")

    def test_makefile_as_a_prerequisite_and_a_user_rule_for_a_table(self):
        Path("Makefile").write_text(
            f"{INCLUDE_RULES}all: baked/sky.sh.json baked/split-sum.dds\nbaked/sky.sh.json: Makefile\n"
            "baked/split-sum.dds: | baked/sky.sh.json ; bake-lut split-sum --size 4 -o $@\n")
        self.assertEqual([self.run_build("make") for _ in range(2)], [["sky.sh.json", "split-sum.dds"], []])
        Path("Makefile").touch()
        self.assertEqual(self.run_build("make"), ["sky.sh.json"])

    def test_depfile_of_another_output_does_not_keep_a_replaced_source(self):
        Path("Makefile").write_text(f"{INCLUDE_RULES}BAKE_FLAGS_ibl = --size 4\n")
        self.run_build("make", "baked/sky.sh.json", "baked/sky.ibl.ktx2")
        write_image("assets/sky.exr", np.ones((8, 16, 3)))
        Path("assets/sky.hdr").unlink()
        self.assertEqual([self.run_build("make", "baked/sky.sh.json") for _ in range(2)], [["sky.sh.json"], []])

    def test_names_with_spaces_and_a_bare_secondary_target(self):
        Path("assets/sky.hdr").rename("assets/my sky's.hdr")
        Path("Makefile").write_text(f"{INCLUDE_RULES}.SECONDARY:\nBAKE_OUT = baked\nall: baked/my\\ sky's.sh.json\n")
        self.assertEqual([self.run_build("make", *flags) for flags in [(), (), ("BAKE_FLAGS=--bands 2",)]],
                         [["my sky's.sh.json"], [], ["my sky's.sh.json"]])

    def test_installed_engine_example_builds_in_any_directory(self):
        self.run_build("cmake", "--install", BUILD_DIRECTORY, "--prefix", Path("prefix").resolve())
        installed_directory = Path("prefix/share/bake/examples/engines").resolve()
        installed_files = sorted(Path("prefix").rglob("*"))
        Path("site").mkdir()
        shutil.copy("assets/box.obj", "site")
        command = ("make", "-C", "site", "-f", installed_directory / "Makefile", "MESH=box.obj")
        self.assertEqual([len(self.run_build(*command)) for _ in range(2)], [6, 0])
        self.assertEqual(sorted(Path("prefix").rglob("*")), installed_files)
        self.assertEqual(len(self.run_build("make", "-C", installed_directory, f"MESH={Path.cwd()}/assets/box.obj",
                                            f"ENV={Path.cwd()}/assets/sky.hdr")), 6)
        for directory in [Path("site"), installed_directory]:
            paths = re.findall(r"'(baked/.*?)'", "".join(map(Path.read_text, directory.glob("*.js"))))
            self.assertEqual([(directory / path).exists() for path in set(paths)], [True] * 9)
