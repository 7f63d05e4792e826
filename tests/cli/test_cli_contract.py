"""The contract that all tools share: help text, exit statuses, error messages and atomic output."""
import os
import pty
import resource
import signal
import subprocess
import time
from pathlib import Path

import OpenImageIO as oiio

from support import BUILD_DIRECTORY, FLOOR_OBJ, ToolTestCase, make_command

BAKE_COMMANDS = [("sh", "1,1,1", "out.json"), ("ibl", "1,1,1", "out.ktx2"), ("lut", "split-sum", "out.ktx2"),
                 ("prt", "floor.obj", "out.glb"), ("sdf", "floor.obj", "out.ktx2")]
LONG_BAKE_COMMAND = ("prt", "floor.obj", "--samples", 1000000, "--max-edge", "none", "-o", "out.glb")


class CliContractTest(ToolTestCase):
    def setUp(self):
        super().setUp()
        Path("floor.obj").write_text(FLOOR_OBJ + FLOOR_OBJ.replace(" 0 ", " 1 ") * 10)

    def test_every_tool_prints_help_version_and_usage_errors(self):
        tools = [path.name.removeprefix("bake-") for path in (BUILD_DIRECTORY / "bin").glob("bake-*")]
        self.assertGreaterEqual(len(tools), 6)
        for tool in tools:
            help_text = self.run_tool(tool, "--help").stdout
            self.assertIn("Example:", help_text)
            self.assertIn("(default:", help_text)
            self.assertRegex(self.run_tool(tool, "--version").stdout, rf"^bake-{tool} \d+\.\d+\.\d+$")
            self.run_tool(tool, expected_status=2, expected_stderr="missing")
            self.run_tool(tool, "--frobnicate", expected_status=2, expected_stderr="--frobnicate")

    def test_summary_is_one_line_and_output_is_independent_of_thread_count(self):
        for tool, source, output in BAKE_COMMANDS:
            result = self.run_tool(tool, source, "-o", output, "--threads", 1)
            self.assertRegex(result.stderr, rf"\Abake-{tool}: {output}: .* s\n\Z")
            self.assertEqual(result.stdout, "")
            single_thread_bytes = Path(output).read_bytes()
            self.assertEqual(self.run_tool(tool, source, "-o", output, "--threads", 7, "--quiet").stderr, "")
            self.assertEqual(Path(output).read_bytes(), single_thread_bytes)
            self.assertEqual(self.read_info(output)["settings"]["input"], [source])
            self.run_tool("info", output, "--preview", "preview.png", expected_stderr="preview.png")

    def test_usage_error_names_the_flag(self):
        for flag, value in [("--size", "0"), ("--size", "12x"), ("--size", "-4"), ("--levels", "10"),
                            ("--format", "png"), ("--target", "doom"), ("--threads", ""), ("-o", "out.txt")]:
            self.run_tool("ibl", "1,1,1", "-o", "out.ktx2", flag, value, expected_status=2, expected_stderr=flag)
        self.run_tool("prt", "floor.obj", "-o", "out.glb", "--albedo", "nan",
                      expected_status=2, expected_stderr="--albedo")
        self.run_tool("sh", "1,1,1", expected_status=2, expected_stderr="-o")
        self.run_tool("sh", "1,-1,1", "-o", "out.json", expected_status=2, expected_stderr="at least 0, got -1")
        self.run_tool("lut", "other", "-o", "out.ktx2", expected_status=2, expected_stderr="split-sum")
        self.assertEqual(os.listdir(), ["floor.obj"])

    def test_invalid_input_is_named_and_existing_output_is_preserved(self):
        Path("out.json").write_text("old")
        Path("zero.hdr").touch()
        Path("lfs.hdr").write_text("version https://git-lfs.github.com/spec/v1\n")
        Path("text.exr").write_text("not an image")
        for name, expected_reason in [("gone.hdr", "No such file"), ("zero.hdr", "empty"), ("lfs.hdr", "git lfs pull"),
                                      ("text.exr", "cannot read"), (".", "directory")]:
            self.assertIn(expected_reason,
                          self.run_tool("sh", name, "-o", "out.json", expected_status=1, expected_stderr=name).stderr)
        self.run_tool("sh", "1,1,1", "-o", "no/out.json", expected_status=1, expected_stderr="directory does not exist")
        self.run_tool("info", "text.exr", expected_status=1, expected_stderr="not a baked file")
        self.assertEqual(Path("out.json").read_text(), "old")
        self.assertFalse(list(Path().glob(".*")))

    def test_write_failure_preserves_existing_output(self):
        Path("out.ktx2").write_text("old")
        self.run_tool("ibl", "1,1,1", "-o", "out.ktx2",
                      expected_status=1, expected_stderr="cannot write out.ktx2: File too large",
                      preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (9999, 9999)))
        self.assertEqual(Path("out.ktx2").read_text(), "old")
        self.assertEqual(sorted(os.listdir()), ["floor.obj", "out.ktx2"])

    def test_output_path_that_is_an_input_is_rejected(self):
        self.run_tool("prt", "floor.obj", "-o", "out.glb")
        self.run_tool("prt", "out.glb", "-o", "./out.glb", expected_status=2, expected_stderr="is an input")
        self.run_tool("prt", "floor.obj", "-o", "out.glb", "--depfile", "floor.obj",
                      expected_status=2, expected_stderr="is an input")

    def start_long_bake(self, **options):
        Path("floor.obj").write_text("".join(FLOOR_OBJ.replace(" 0 ", f" {y} ") for y in range(500)))
        process = subprocess.Popen(make_command(*LONG_BAKE_COMMAND), **options)
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def test_no_shared_library_is_loaded_from_the_working_directory(self):
        for name in ["libc.so.6", "libOpenImageIO.so.%d.%d" % (oiio.VERSION_MAJOR, oiio.VERSION_MINOR)]:
            Path(name).write_text("not a library")
        for executable in (BUILD_DIRECTORY / "bin").iterdir():
            self.run_tool(executable.name.removeprefix("bake-"), "--version")
        self.bake_sh(self.write_linear_environment())

    def test_sigterm_removes_temporary_files(self):
        process = self.start_long_bake()
        while process.poll() is None and len(os.listdir()) < 2:
            time.sleep(0.01)
        process.terminate()
        self.assertEqual(process.wait(), -signal.SIGTERM)
        self.assertEqual(os.listdir(), ["floor.obj"])

    def test_progress_on_a_tty_shows_remaining_time(self):
        master_fd, slave_fd = pty.openpty()
        self.start_long_bake(stderr=slave_fd)
        os.close(slave_fd)
        self.assertRegex(os.read(master_fd, 200).decode(), r"bake-prt: [a-z-]+ +\d+%, \d+:\d\d left")
        os.close(master_fd)

    def test_eval_accepts_bom_crlf_and_comments_but_rejects_malformed_queries(self):
        self.run_tool("sh", "1,2,3", "-o", "out.json")
        self.assertEqual(
            self.run_tool("eval", "out.json", input="\ufeff0\t2 0\r\n\r\n# note\r\n").stdout.count("\n"), 1)
        for line in ["0 1", "0 1 0 1", "0,5 1 0", "0 0 0", "nan 1 0"]:
            self.run_tool("eval", "out.json", input="0 1 0\n" + line, expected_status=1, expected_stderr="line 2")
