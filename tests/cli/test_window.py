"""The interactive window of bake-view, under Xvfb."""
import os
import struct
import subprocess
import time
from pathlib import Path

import numpy as np

from support import FLOOR_OBJ, ToolTestCase, make_command, read_image, srgb_to_linear


class WindowTest(ToolTestCase):
    def start_viewer(self, *arguments):
        server = subprocess.Popen(["Xvfb", "-displayfd", "1", "-noreset", "-screen", "0", "640x480x24", "-fbdir", "."],
                                  stdout=subprocess.PIPE)
        self.addCleanup(server.communicate)
        self.addCleanup(server.terminate)
        self.process_environment = {**os.environ, "DISPLAY": ":" + server.stdout.readline().decode().strip()}
        self.viewer = subprocess.Popen(make_command("view", *arguments, "--width", 640, "--height", 480),
                                       env=self.process_environment, stdout=subprocess.PIPE, text=True)
        self.addCleanup(self.viewer.communicate)
        self.addCleanup(self.viewer.kill)

    def send_input(self, xdotool_command):
        subprocess.run(["xdotool", *xdotool_command.split()], env=self.process_environment, check=True)

    def wait_for_title(self, title_pattern):
        """Returns the id of the window whose title matches `title_pattern`, polling for at least 60 s."""
        for _ in range(600):
            result = subprocess.run(["xdotool", "search", "--name", title_pattern], env=self.process_environment,
                                    capture_output=True)
            if result.stdout:
                return result.stdout.split()[0].decode()
            time.sleep(0.1)
        self.fail(f"timeout: no window title matches {title_pattern!r}")

    def read_framebuffer(self):
        dump = Path("Xvfb_screen0").read_bytes()
        self.assertEqual(struct.unpack_from(">2I", dump, 16), (640, 480))
        return np.frombuffer(dump[-640 * 480 * 4:], "u1").reshape(480, 640, 4)[..., 2::-1] / 255

    def test_keyboard_mouse_and_resize_events_update_the_view(self):
        self.start_viewer(self.write_linear_environment())
        window_id = self.wait_for_title("spheres")
        for xdotool_command, title_pattern in [
                ("mousemove 100 100 key k", "no Kulla-Conty"), ("key Right B B", "2 bands.*light 5,0"),
                ("mousedown 3 mousemove 200 100 mouseup 3", "light 35,0"), ("key f", "furnace"),
                ("key f Tab", "sky,"), (f"windowsize {window_id} 400 300", "400 x 300"),
                ("key Tab Tab h h plus", "spheres.*exposure -0.50")]:
            self.send_input(xdotool_command)
            self.wait_for_title(title_pattern)
        self.send_input("key Return")
        self.run_tool("view", "sky.exr", *self.viewer.stdout.readline().split(), "--screenshot", "expected.png")
        self.assert_close(self.read_framebuffer()[:300, :400], read_image("expected.png"), 0.005)
        self.send_input("key Escape")
        self.assertEqual(self.viewer.wait(30), 0)

    def test_hot_reload_recovers_from_a_corrupt_file(self):
        Path("floor.obj").write_text(FLOOR_OBJ)
        self.run_tool("prt", "floor.obj", "-o", "floor.glb")
        self.run_tool("wavelet", "floor.obj", "-o", "haar.glb")
        self.start_viewer("floor.glb", "haar.glb", "1,1,1", "--orbit", "0,60")
        self.wait_for_title("wavelet, 4 vertices, 200 terms")
        self.send_input("mousemove 100 100 key N")
        self.wait_for_title("400 terms")
        self.send_input("key Tab Tab Tab Tab Tab")
        self.wait_for_title("prt, 4 vertices")
        self.assert_close(srgb_to_linear(self.read_framebuffer()[240, 320]), 0.2, 0.04)  # Metered to middle gray.
        Path("floor.glb").write_bytes(Path("floor.glb").read_bytes()[:-99])
        self.wait_for_title("4 vertices.*error: floor.glb: the file is truncated")
        self.run_tool("prt", "floor.obj", "--max-edge", 2, "--albedo", 0, "-o", "floor.glb")
        self.wait_for_title("prt, 5 vertices")
        self.assert_close(self.read_framebuffer()[240, 320], 0, 0.01)

    def test_failed_reload_keeps_the_previous_scene_and_environment(self):
        Path("floor.obj").write_text(FLOOR_OBJ)
        self.start_viewer("floor.obj", self.write_linear_environment(), "--orbit", "0,60", "--overlay", "none")
        self.wait_for_title("scene, 4 vertices")
        expected_frame = self.read_framebuffer()
        for path in [Path("floor.obj"), Path("sky.exr")]:
            contents = path.read_bytes()
            path.write_bytes(b"invalid")
            self.wait_for_title(f"scene, 4 vertices.*error: {path}: ")
            self.assert_close(self.read_framebuffer(), expected_frame, 0.005)
            path.write_bytes(contents)
            self.wait_for_title("scene, 4 vertices.* ms$")

    def test_tab_switches_between_baked_colors_and_relighting(self):
        Path("floor.obj").write_text(FLOOR_OBJ)
        self.run_tool("prt", "floor.obj", "--env", "0.5,0.5,0.5", "-o", "floor.glb")
        self.start_viewer("floor.glb", "--orbit", "0,60")
        self.wait_for_title("unlit, 4 vertices exposure .0.00")
        self.assert_close(srgb_to_linear(self.read_framebuffer()[240, 320]), 0.4, 0.01)
        self.send_input("mousemove 100 100 key Tab Tab Tab Tab Tab")
        self.wait_for_title("prt, 4 vertices")

    def test_reload_changes_the_view_mode_if_its_product_is_gone(self):
        Path("floor.obj").write_text(FLOOR_OBJ)
        self.run_tool("prt", "floor.obj", "-o", "floor.glb")
        self.start_viewer("floor.glb", "1,1,1")
        self.wait_for_title("prt, 4 vertices")
        self.run_tool("wavelet", "floor.obj", "-o", "floor.glb")
        self.wait_for_title("wavelet, 4 vertices")
