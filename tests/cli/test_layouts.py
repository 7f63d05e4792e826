"""One environment map in every supported layout, each generated from the layout's definition."""
from pathlib import Path

import numpy as np
import OpenImageIO as oiio

from support import AXES, ToolTestCase, make_cube_directions, make_latlong_directions, normalize, write_image

SUN_DIRECTION = normalize(np.array([0.5, 0.6, -0.3]))


def evaluate_radiance(directions):
    """The test environment: asymmetric along every axis, with a narrow peak at SUN_DIRECTION."""
    return (1 + 0.8 * directions + 0.3 * directions[..., :1] * directions[..., 2:]
            + 200 * np.exp(300 * (directions @ SUN_DIRECTION - 1))[..., None] * [1, 0.7, 0.4])


def render_face(forward, up, size=64, align_corners=False):
    """Renders the environment with a 90-degree field of view. `align_corners` puts border texels on the edges."""
    coordinates = np.linspace(-1, 1, size) if align_corners else (np.arange(size) + 0.5) / size * 2 - 1
    x, y = np.meshgrid(coordinates, -coordinates)
    return evaluate_radiance(
        normalize(np.array(forward) + x[..., None] * np.cross(forward, up) + y[..., None] * np.array(up)))


def render_cross(vertical):
    x, y, z = np.eye(3)
    blank = np.zeros((64, 64, 3))
    watermark = blank.copy()
    watermark[20:40] = 1e4
    rows = [[blank, render_face(y, z), blank],
            [render_face(-x, y), render_face(-z, y), render_face(x, y)],
            [blank, render_face(-y, -z), watermark]]
    rows = rows + [[blank, render_face(z, -y), blank]] if vertical else [
        row + [last_cell] for row, last_cell in zip(rows, [blank, render_face(z, y), blank])]
    return np.vstack([np.hstack(row) for row in rows])


def render_angular_map(size=256, radiance_function=evaluate_radiance):
    x, y = np.meshgrid(*[(np.arange(size) + 0.5) / size * 2 - 1] * 2)
    r = np.hypot(x, y)
    pixels = radiance_function(
        np.stack([x / r * np.sin(np.pi * r), -y / r * np.sin(np.pi * r), -np.cos(np.pi * r)], -1))
    pixels[r > 1] = 0
    pixels[-10:, -20:] = 1e4
    return pixels


class LayoutTest(ToolTestCase):
    def setUp(self):
        super().setUp()
        write_image("latlong.exr", evaluate_radiance(make_latlong_directions(128)))
        self.expected_sh = self.bake_sh("latlong.exr")
        self.faces = evaluate_radiance(make_cube_directions(64))

    def assert_sh_matches_latlong(self, *arguments):
        self.assert_close(self.bake_sh(*arguments) / self.expected_sh[0], self.expected_sh / self.expected_sh[0], 0.003)

    def test_cross_strip_and_angular_layouts_match_latlong(self):
        for name, pixels in [("horizontal-cross", render_cross(False)), ("vertical-cross", render_cross(True)),
                             ("angular", render_angular_map()), ("horizontal-strip", np.hstack(self.faces)),
                             ("vertical-strip", np.vstack(self.faces))]:
            with self.subTest(name):
                self.assert_sh_matches_latlong(write_image(name + ".exr", pixels))

    def test_openexr_cube_map_is_detected_from_its_header(self):
        x, y, z = np.eye(3)
        faces = [render_face(forward, up, align_corners=True)
                 for forward, up in [(x, y), (-x, y), (y, z), (-y, -z), (z, y), (-z, y)]]
        image = oiio.ImageBuf(np.vstack(faces).astype("f4"))
        image.specmod().attribute("textureformat", "CubeFace Environment")
        image.set_write_tiles(32, 32)
        self.assertTrue(image.write("cube.exr"))
        self.assert_sh_matches_latlong("cube.exr")

    def test_six_face_files_are_found_by_suffix(self):
        for suffixes in ["px nx py ny pz nz", "PosX NegX PosY NegY PosZ NegZ", "right left top bottom front back"]:
            paths = [write_image(f"laptop_{suffix}.exr", face) for suffix, face in zip(suffixes.split(), self.faces)]
            self.assert_sh_matches_latlong(paths[3], "--depfile", "sky.d")
            self.assertEqual(Path("sky.d").read_text().splitlines()[0].split()[1:], paths)
        Path("laptop_top.exr").unlink()
        self.run_tool("sh", "laptop_left.exr", "-o", "sky.json", expected_status=1, expected_stderr="laptop_top.exr")

    def test_baked_cube_map_round_trips_for_every_target(self):
        for target, name in [("none", "a.ktx2"), ("threejs", "a.ktx2"), ("babylon", "a.dds"), ("filament", "a.ktx"),
                             ("bevy", "a.exr"), ("none", "a_px.exr")]:
            self.run_tool("ibl", "latlong.exr", "--target", target, "--size", 64, "--format", "rgba32f", "-o", name)
            self.assert_sh_matches_latlong(name)

    def test_axis_aligned_cube_map_resampling_is_lossless(self):
        noise = np.random.default_rng(1).random((6, 8, 8, 3))
        write_image("strip.exr", np.vstack(noise))
        self.run_tool("ibl", "strip.exr", "--size", 8, "--format", "rgba32f", "--rotate", 90, "--mirror",
                      "-o", "a.ktx2")
        transformed_directions = make_cube_directions(8).reshape(-1, 3)[:, ::-1] * [-1, 1, -1]
        self.assert_close(self.run_eval("a.ktx2", queries=np.c_[transformed_directions, np.zeros(384)]),
                          noise.reshape(-1, 3), 1e-5)

    def test_angular_map_conserves_energy_of_a_one_pixel_sun(self):
        for row, column in [(128, 128), (70, 90), (128, 30), (215, 205)]:
            pixels = np.zeros((256, 256, 3))
            pixels[row, column] = 1e5
            angle = np.pi * np.hypot(row - 127.5, column - 127.5) / 128
            energy = 1e5 * (np.pi / 128) ** 2 * np.sin(angle) / angle
            self.assert_close(self.bake_sh(write_image("angular.hdr", pixels))[0] * (4 * np.pi) ** 0.5 / energy,
                              99840 / 1e5, 0.01)

    def test_ambiguous_aspect_ratio_requires_the_layout_flag(self):
        for height, width in [(96, 128), (128, 128), (100, 300)]:
            resized = oiio.ImageBufAlgo.resize(
                oiio.ImageBuf(evaluate_radiance(make_latlong_directions(512)).astype("f4")), "box",
                roi=oiio.ROI(0, width, 0, height, 0, 1, 0, 3))
            write_image("resized.exr", resized.get_pixels())
            self.run_tool("sh", "resized.exr", "-o", "sky.json", expected_status=1, expected_stderr="--layout")
            self.assert_close(self.bake_sh("resized.exr", "--layout", "latlong")[0] / self.expected_sh[0], 1, 0.03)
        self.run_tool("sh", "resized.exr", "--layout", "cross", "-o", "sky.json",
                      expected_status=1, expected_stderr="4:3")

    def test_rotate_mirror_exposure_and_clamp_transform_the_environment(self):
        write_image("strip.hdr", np.vstack(1 + make_cube_directions(32)))
        for name in [self.write_linear_environment("sky.hdr"), "strip.hdr"]:
            for flags, source_directions in [
                    (("--rotate", 90), AXES[:, ::-1] * [-1, 1, 1]), (("--mirror",), AXES * [1, 1, -1]),
                    (("--rotate=-30",), AXES @ [[0.866, 0, -0.5], [0, 1, 0], [0.5, 0, 0.866]])]:
                self.run_tool("ibl", name, *flags, "--exposure", -1, "--size", 32, "-o", "a.ktx2", "--sh", "a.json")
                self.assert_close(self.run_eval("a.ktx2", queries=np.c_[AXES, np.zeros(6)]),
                                  (1 + source_directions) / 2, 0.01)
                self.assert_close(self.run_eval("a.json", "--radiance", queries=AXES),
                                  (1 + source_directions) / 2, 0.01)
        self.bake_sh("8,4,0", "--exposure", 1, "--clamp", 2)
        self.assert_close(self.read_info("sky.json")["mean"], [2, 1, 0], 1e-5)
