"""How outputs replace existing files: closed streams, concurrent runs, permissions, logs and stale level images."""
import fcntl
import json
import os
import shutil
import stat
import struct
import subprocess
import time
from pathlib import Path

from support import FLOOR_OBJ, ToolTestCase, make_box_obj, make_command

SH_ARGUMENTS = ("sh", "1,1,1", "-o", "out.json")


def is_waiting_for_lock(process):
    return any("->" in fields and str(process.pid) in fields
               for fields in map(str.split, Path("/proc/locks").read_text().splitlines()))


class CommitTest(ToolTestCase):
    def test_closed_standard_streams_do_not_change_the_output(self):
        Path("floor.obj").write_text("mtllib gone.mtl\n" + FLOOR_OBJ)
        arguments = ("prt", "floor.obj", "-o", "out.glb")
        self.run_tool(*arguments, expected_stderr="warning")
        expected = Path("out.glb").read_bytes()
        for first_descriptor in range(3):
            Path("out.glb").unlink()
            self.run_tool(*arguments, preexec_fn=lambda: os.closerange(first_descriptor, 3))
            self.assertEqual(Path("out.glb").read_bytes(), expected)
        self.run_tool("info", "out.glb", preexec_fn=lambda: os.close(1),
                      expected_status=1, expected_stderr="standard output")
        self.run_tool(*SH_ARGUMENTS, "--report", "-", preexec_fn=lambda: os.close(1),
                      expected_status=1, expected_stderr="cannot write -")

    def test_commit_waits_for_the_lock_of_every_output_directory(self):
        Path("other").mkdir()
        for directory in [".", "other"]:
            with open(Path(directory, ".bake-lock"), "w") as lock_file:
                fcntl.lockf(lock_file, fcntl.LOCK_EX)
                process = subprocess.Popen(make_command("ibl", "1,1,1", "--size", 4, "-q", "-o", "cube.ktx2",
                                                        "--sh", "other/sh.json"))
                while process.poll() is None and not is_waiting_for_lock(process):
                    time.sleep(0.01)
                self.assertEqual(list(Path().rglob("*.json")) + list(Path().glob("*.ktx2")), [])
            self.assertEqual(process.wait(), 0)
            self.assertEqual(list(Path().rglob(".bake-*")), [])
            Path("cube.ktx2").unlink()
            Path("other/sh.json").unlink()

    def test_concurrent_bakes_leave_one_consistent_set(self):
        Path("floor.obj").write_text(FLOOR_OBJ)
        for _ in range(15):
            processes = [subprocess.Popen(make_command("probes", "floor.obj", "--env", f"{index},1,1", "--samples", 1,
                                                       "--grid", "1,1,1", "-q", "-o", "out.json"),
                                          stderr=subprocess.DEVNULL) for index in range(3)]
            self.assertEqual([process.wait() for process in processes], [0, 0, 0])
            self.run_tool("info", "out.json")
        self.assertEqual(list(Path().glob(".*")), [])

    def test_replaced_files_keep_their_mode_and_new_files_follow_the_umask(self):
        arguments = ("ibl", "1,1,1", "--size", 4, "-o", "cube.ktx2", "--sh", "sh.json", "--report", "report.json")
        modes = {"cube.ktx2": 0o600, "sh.json": 0o444, "report.json": 0o775}
        self.run_tool(*arguments, umask=0o027)
        for name, mode in modes.items():
            self.assertEqual(stat.S_IMODE(os.stat(name).st_mode), 0o640)
            os.chmod(name, mode)
        self.run_tool(*arguments, umask=0o027)
        self.assertEqual({name: stat.S_IMODE(os.stat(name).st_mode) for name in modes}, modes)

    def test_replaced_file_keeps_its_acl(self):
        self.run_tool(*SH_ARGUMENTS)
        # Tag, permissions and id of: the owner, user 1234, the group, the mask and others.
        entries = [(1, 6, -1), (2, 4, 1234), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
        acl = struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *entry) for entry in entries)
        try:
            os.setxattr("out.json", "system.posix_acl_access", acl)
        except OSError as error:
            self.skipTest(f"the file system has no ACLs: {error}")
        self.run_tool(*SH_ARGUMENTS)
        self.assertEqual(os.getxattr("out.json", "system.posix_acl_access"), acl)

    def test_replaced_file_keeps_its_owner_and_group(self):
        if os.geteuid() != 0:
            self.skipTest("chown needs root")
        self.run_tool(*SH_ARGUMENTS)
        os.chown("out.json", 1234, 5678)
        self.run_tool(*SH_ARGUMENTS)
        self.assertEqual((os.stat("out.json").st_uid, os.stat("out.json").st_gid), (1234, 5678))

    def test_output_follows_a_symbolic_link_whose_target_does_not_exist_yet(self):
        Path("store").mkdir()
        Path("out.json").symlink_to("store/target.json")
        for _ in range(2):
            self.run_tool(*SH_ARGUMENTS)
            self.assertTrue(Path("out.json").is_symlink())
            self.run_tool("info", "store/target.json")

    def test_report_and_depfile_are_written_to_pipes(self):
        for path in ["-", "/dev/stdout", "/dev/fd/1"]:
            self.assertEqual(json.loads(self.run_tool(*SH_ARGUMENTS, "--report", path).stdout)["tool"], "bake-sh")
            self.assertEqual(self.run_tool(*SH_ARGUMENTS, "--depfile", path).stdout, "out.json:\n")
            self.assertEqual(os.listdir(), ["out.json"])
            Path("out.json").unlink()
        self.run_tool(*SH_ARGUMENTS, "--report", "/dev/stderr", expected_stderr="cpu_seconds")
        os.mkfifo("fifo")
        with subprocess.Popen(["cat", "fifo"], stdout=subprocess.PIPE) as reader:
            self.run_tool(*SH_ARGUMENTS, "--report", "fifo")
            self.assertEqual(json.load(reader.stdout)["tool"], "bake-sh")

    def test_report_continues_a_redirected_log(self):
        for path, descriptor in [("-", 1), ("/dev/stdout", 1), ("/dev/stderr", 2), ("/dev/fd/7", 7)]:
            subprocess.run(["sh", "-ec", f'{{ echo 1 >&{descriptor}; "$@"; echo 2 >&{descriptor}; }} {descriptor}> log',
                            "sh", *make_command(*SH_ARGUMENTS, "-q", "--report", path)], check=True)
            self.assertRegex(Path("log").read_text(), r'(?s)\A1\n\{.*"cpu_seconds".*\}\n2\n\Z')

    def test_report_stream_that_fails_does_not_discard_the_bake(self):
        self.run_tool(*SH_ARGUMENTS, "--report", "/dev/full", expected_status=1, expected_stderr="/dev/full")
        self.run_tool("info", "out.json")

    def test_invalid_log_path_is_reported_before_the_input_is_read(self):
        for flag in ["--report", "--depfile", "--file-list"]:
            self.run_tool("sh", "gone.hdr", "-o", "out.json", flag, ".",
                          expected_status=1, expected_stderr="cannot write .: Is a directory")

    def test_godot_import_file_follows_the_slice_count_and_keeps_other_keys(self):
        Path("box.obj").write_text(make_box_obj([0, 0, 0], [1, 1, 1]))
        Path("box.exr.import").write_text('uid="a"\n[params]\nslices/vertical=120\nother=1\n')
        self.run_tool("sdf", "box.obj", "--target", "godot", "--size", 8, "-o", "box.exr")
        self.assertEqual(Path("box.exr.import").read_text(), 'uid="a"\n[params]\nslices/vertical=8\nother=1\n')


class StaleLevelTest(ToolTestCase):
    def bake_chain(self, path, level_count, *flags, source="1,1,1"):
        self.run_tool("ibl", source, "--size", 32, "--levels", level_count, "-o", path, *flags)

    def test_shorter_chain_removes_the_remaining_levels(self):
        for name, face_count in [("map.exr", 1), ("map_px.exr", 6)]:
            directory = Path(f"faces{face_count}")
            directory.mkdir()
            for level_count in (5, 2, 1):
                self.bake_chain(directory / name, level_count)
                self.assertEqual(len(os.listdir(directory)), level_count * face_count)

    def test_files_that_are_not_provably_of_the_replaced_chain_are_kept(self):
        self.bake_chain("other.exr", 6, source="2,2,2")
        self.bake_chain("map.exr", 6)
        shutil.copy("other_m2.exr", "map_m2.exr")
        Path("map_m3.exr").write_bytes(Path("map_m3.exr").read_bytes() + b"edited")
        shutil.copy("map_m5.exr", "map_m6.exr")
        Path("map_m7.exr").write_text("notes")
        self.bake_chain("map.exr", 1, source="map_m1.exr")
        self.assertEqual(sorted(path.name for path in Path().glob("map_*")), [f"map_m{i}.exr" for i in (1, 2, 3, 6, 7)])

    def test_failed_bake_keeps_the_longer_chain(self):
        self.bake_chain("map.exr", 3)
        self.run_tool("ibl", "1e9,1e9,1e9", "--size", 4, "--levels", 1, "-o", "map.exr", expected_status=1)
        self.assertEqual(sorted(os.listdir()), ["map.exr", "map_m1.exr", "map_m2.exr"])
