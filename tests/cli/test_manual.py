"""Runs every bake command in the manual, in order, with small fixtures for the input files."""
import os
import re
import subprocess
from pathlib import Path

from support import (BUILD_DIRECTORY, FLOOR_OBJ, SOURCE_DIRECTORY, ToolTestCase, make_box_obj, make_latlong_directions,
                     make_sphere_obj, write_image)


class ManualTest(ToolTestCase):
    def test_documented_commands_succeed(self):
        write_image("sky.hdr", 1 + make_latlong_directions(16))
        Path("statue.obj").write_text(make_sphere_obj([0, 1, 0], 0.5, 4))
        Path("level.obj").write_text(FLOOR_OBJ + make_box_obj([0, 0, 0], [0.3, 0.2, 0.3], "chair"))
        for name in ["room", "level", "tree"]:
            self.run_tool("prt", "level.obj", "-o", f"{name}.glb")
        command_count = 0
        for page in [SOURCE_DIRECTORY / "README.md", *sorted((SOURCE_DIRECTORY / "docs").glob("*.md"))]:
            for code_block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.S):
                for command in re.findall(r"^bake-.*?(?= +#|$)", code_block, re.M):
                    if command.startswith("bake-view") and not (BUILD_DIRECTORY / "bin/bake-view").exists():
                        continue
                    headless_flag = " --print-view" if command.startswith("bake-view") else ""
                    result = subprocess.run(command + headless_flag, shell=True, capture_output=True, text=True,
                                            env={**os.environ, "PATH": f"{BUILD_DIRECTORY}/bin"})
                    self.assertEqual(result.returncode, 0, f"{page.name}: {command}\n{result.stderr}")
                    command_count += 1
        self.assertGreater(command_count, 50)
