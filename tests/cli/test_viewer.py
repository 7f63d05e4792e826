"""Compares bake-view's screenshots with analytic and path-traced references, and runs the example pipeline."""
import json
import os
import subprocess
from pathlib import Path

import numpy as np

from support import (BUILD_DIRECTORY, FLOOR_OBJ, SOURCE_DIRECTORY, ToolTestCase, bake_all_file_kinds, make_box_obj,
                     make_latlong_directions, make_sphere_obj, read_image, srgb_to_linear, write_gltf, write_image)

ROOM_OBJ = make_box_obj([9, 0, 0], [0, 3, 4])  # Its faces point inward.
SMALL_IMAGE = ("--width", 96, "--height", 64)


class ViewerTest(ToolTestCase):
    def render_view(self, *arguments):
        """Returns a 321 x 201 screenshot as linear radiance, clamped to [0, 2]."""
        self.run_tool("view", *arguments, "--screenshot", "out.png", "--width", 321, "--height", 201, "--exposure", -1,
                      "--no-tone-map", env={name: value for name, value in os.environ.items() if name != "DISPLAY"})
        return 2 * srgb_to_linear(read_image("out.png"))

    def test_white_furnace_conserves_energy_only_with_kulla_conty(self):
        self.assert_close(self.render_view("0,1,0", "--furnace"), 1, 0.01)
        self.assert_close(self.render_view("0,1,0", "--furnace", "--no-kulla-conty").min(), 1 - np.log(2), 0.015)

    def test_environment_is_not_mirrored_and_rotates_with_the_light_flag(self):
        self.run_tool("ibl", self.write_linear_environment(), "-o", "sky.ktx2")
        self.run_tool("sh", "sky.exr", "-o", "sky.json")
        x, y = np.meshgrid(np.arange(321) - 160, 100 - np.arange(201))
        directions = np.stack([x, y, np.full(x.shape, -100.5)], -1)
        directions /= np.linalg.norm(directions, axis=-1, keepdims=True)
        view_flags = ("--show", "sky", "--orbit", "0,0", "--fov", 90)
        for environment in ["sky.ktx2", "sky.exr", "sky.json"]:
            self.assert_close(self.render_view(environment, *view_flags), 1 + directions, 0.02)
        self.assert_close(self.render_view("sky.ktx2", *view_flags, "--light", "90,0"),
                          1 + directions[..., ::-1] * [-1, 1, 1], 0.02)

    def test_prt_is_relit_when_the_environment_rotates(self):
        Path("floor.obj").write_text(FLOOR_OBJ)
        self.run_tool("prt", "floor.obj", "-o", "floor.glb")
        self.run_tool("ibl", self.write_linear_environment(), "-o", "sky.ktx2")
        for rotation, rotated_normal in [("0,0", [0, 1, 0]), ("0,90", [0, 0, -1]), ("90,90", [1, 0, 0])]:
            center_pixel = self.render_view("sky.ktx2", "floor.glb", "--orbit", "0,60", "--light", rotation,
                                            "--no-window")[100, 160]
            self.assert_close(center_pixel, 0.8 * (1 + np.array(rotated_normal) * 2 / 3), 0.015)

    def test_constant_light_is_added_unless_it_is_left_out(self):
        Path("floor.obj").write_text(FLOOR_OBJ)
        for baker in [("prt",), ("prt", "--glossy"), ("wavelet",)]:
            self.run_tool(*baker, "floor.obj", "--sun", "0,1,0", "--sun-color", "3,2,1", "-o", "floor.glb")
            lit, unlit = (self.render_view("floor.glb", "0.5,0.5,0.5", "--orbit", "0,60", *flags)[100, 160]
                          for flags in [(), ("--no-constant-light",)])
            self.assert_close(lit / unlit, 1 + np.array([3, 2, 1]) / np.pi / 0.5, 0.05)

    def test_edges_are_multisampled(self):
        Path("floor.obj").write_text(FLOOR_OBJ)
        self.run_tool("prt", "floor.obj", "-o", "floor.glb", "--albedo", 0)
        self.assertEqual(len(np.unique(self.render_view("floor.glb", "1,1,1", "--orbit", "20,60"))), 5)

    def test_sdf_is_sphere_traced_sliced_and_casts_a_soft_shadow(self):
        Path("box.obj").write_text(make_box_obj([-1, -1, -1], [1, 1, 1]))
        self.run_tool("sdf", "box.obj", "--padding", 0.5, "-o", "box.ktx2")
        front_view = ("box.ktx2", "--orbit", "0,0", "--fov", 2)
        image = self.render_view(*front_view)
        # The box has half the extent of the volume, whose diagonal spans the image height.
        self.assert_close((np.abs(image[80] - image[0, 0]).max(-1) > 0.02).sum(), 201 / 12 ** 0.5, 3)
        inside, outside = self.render_view(*front_view, "--slice", "z")[100, [163, 210]]
        self.assertTrue(inside[2] > 2 * inside[0] and outside[0] > 2 * outside[2])
        top_view = ("box.ktx2", "--orbit", "0,90", "--fov", 2)
        hard, soft = (self.render_view(*top_view, "--light-size", light_size)[..., 0] for light_size in (1, 40))
        self.assertLess(hard[75, 205], 0.3 * hard[125, 115])
        self.assertLess((soft > 0.95 * hard[190, 10]).sum(), 0.97 * (hard > 0.95 * hard[190, 10]).sum())

    def test_probe_lit_scene_matches_the_reference(self):
        Path("scene.obj").write_text(make_box_obj([0, 0, 0], [1, 2, 3]))
        scene_arguments = ("scene.obj", "--env", self.write_linear_environment())
        self.run_tool("probes", *scene_arguments, "--bounds=-4,-4,-4,5,6,7", "--grid", "4,4,4", "-o", "scene.json")
        for camera_flags in [("--orbit", "30,20"), ("--eye", "3,3,-4", "--orbit", "155,20", "--fov", 60)]:
            self.run_tool("render", *scene_arguments, *camera_flags, "--width", 321, "--height", 201, "--samples", 16,
                          "-o", "reference.exr")
            error = np.abs(self.render_view("scene.json", "scene.obj", "sky.exr", *camera_flags)
                           - read_image("reference.exr"))
            self.assertLess(error.mean(), 0.02)

    def test_invalid_probes_are_drawn_magenta(self):
        Path("scene.obj").write_text(make_box_obj([-9, -9, -9], [0, 9, 9]))
        self.run_tool("probes", "scene.obj", "--env", "1,1,1", "--albedo", 1, "--bounds=-4,-1,-1,4,1,1",
                      "--grid", "2,1,1", "-o", "scene.json")
        invalid_color, valid_color = self.render_view("scene.json", "--orbit", "0,0", "--fov", 2)[100, [113, 207]]
        self.assert_close([invalid_color, valid_color], [[2, 0, 2], [0.8, 0.8, 0.8]], 0.03)

    def measure_error(self, files, render_arguments, view_flags=(), sample_count=128):
        """Returns bake-view's relative error for `files` against a reference rendered with `render_arguments`."""
        self.run_tool("render", *render_arguments, "--width", 240, "--height", 160, "--samples", sample_count,
                      "-o", "reference.exr")
        return float(self.run_tool("view", "reference.exr", *files, *view_flags, "--max-error", 9).stdout.split()[1])

    def test_diffuse_glossy_and_wavelet_transport_match_the_reference(self):
        Path("scene.obj").write_text(FLOOR_OBJ + make_sphere_obj([0, 0.45, 0], 0.4))
        x, y, z = np.moveaxis(make_latlong_directions(128), -1, 0)
        write_image("smooth.exr", np.stack([1 + 0.7 * x + 0.3 * y * z, 1 + 0.8 * y, 1 - 0.6 * z + 0.5 * x * y], -1))
        scene_arguments, camera_flags = ("scene.obj", "--max-edge", 0.06), ("--orbit", "30,30", "--zoom", 1.4)
        for name, arguments in [("prt", ["prt"]), ("glossy", ["prt", "--glossy"]), ("wavelet", ["wavelet"])]:
            self.run_tool(*arguments, *scene_arguments, "-o", f"{name}.glb")
        smooth_arguments = ("scene.obj", "--env", "smooth.exr", *camera_flags)
        for name in ["prt", "wavelet"]:
            self.assertLess(self.measure_error([f"{name}.glb", "smooth.exr"], smooth_arguments, ["--no-window"]),
                            0.02, name)
        for roughness, metalness, max_error in [(0.3, 1, 0.05), (0.6, 1, 0.015), (0.5, 0, 0.015)]:
            error = self.measure_error(["glossy.glb", "smooth.exr"],
                                       (*smooth_arguments, "--roughness", roughness, "--metalness", metalness),
                                       ["--no-window"], 512)
            self.assertLess(error, max_error)

        sun_pixels = np.full((128, 256, 3), 0.1)
        sun_pixels[30, 100] = 9000
        sun_arguments = ("scene.obj", "--env", write_image("sun.exr", sun_pixels), *camera_flags)
        errors = [self.measure_error([f"{name}.glb", "sun.exr"], sun_arguments) for name in ["wavelet", "prt"]]
        self.assertLess(errors[0], min(0.03, errors[1] / 3))

    def test_reported_error_is_correct_and_max_error_sets_the_exit_status(self):
        Path("floor.obj").write_text(FLOOR_OBJ)
        self.run_tool("prt", "floor.obj", "-o", "floor.glb")
        render_arguments = ("floor.obj", "--env", "1,1,1", "--orbit", "0,90", "--zoom", 5)
        self.assert_close(self.measure_error(["floor.glb", "1.25,1.25,1.25"], render_arguments), 0.25, 1e-3)
        view_arguments = ("view", "floor.glb", "reference.exr", "1.25,1.25,1.25", "--exposure", 0, "--no-tone-map")
        self.run_tool(*view_arguments, "--max-error", 0.2, "--screenshot", "split.png",
                      expected_status=1, expected_stderr="--max-error")
        self.assert_close(srgb_to_linear(read_image("split.png")[80, [100, 140]]), [[1] * 3, [0.8] * 3], 0.01)
        self.run_tool(*view_arguments, "--max-error", 0.3, "--compare", "error", "--screenshot", "error.png")
        self.assert_close(read_image("error.png"), [0.5, 0.85, 0.1], 0.02)
        self.run_tool("view", "floor.glb", "--max-error", 1, expected_status=2, expected_stderr="bake-render")

    def test_every_shadow_filter_matches_the_reference(self):
        Path("scene.obj").write_text(FLOOR_OBJ + make_box_obj([-0.3, 0.5, -0.3], [0.3, 0.55, 0.3]))
        scene_arguments = ("scene.obj", "--sun", "1,2,0.5", "--env", "0.2,0.2,0.2")
        self.run_tool("probes", *scene_arguments, "--light", "indirect", "--grid", "8,4,8", "--samples", 1024,
                      "-o", "scene.json")
        self.run_tool("sdf", "scene.obj", "--size", 128, "-o", "scene.ktx2")
        files = ["scene.json", "scene.obj", "scene.ktx2"]
        render_arguments = (*scene_arguments, "--orbit=-60,35", "--zoom", 1.5)
        self.assertGreater(self.measure_error(files, render_arguments, ["--shadows", "none"]), 0.5)
        for shadow_filter in ["hard", "pcf", "pcss", "vssm", "sdf"]:
            self.assertLess(
                self.measure_error(files, render_arguments, ["--shadows", shadow_filter, "--light-size", 1], 32),
                0.05, shadow_filter)

    def test_penumbra_width_scales_with_light_size(self):
        """A straight edge at height h casts a penumbra of width 2 h tan(light_size / 2)."""
        Path("scene.obj").write_text(FLOOR_OBJ + "v -1 0.5 1\nv 0 0.5 1\nv 0 0.5 -1\nv -1 0.5 -1\nf -4 -3 -2 -1\n")
        arguments = ("scene.obj", "0,0,0", "--sun", "0,1,0", "--eye", "0,0.4,0", "--orbit", "0,90", "--fov", 53.13)
        for shadow_filter, light_size, penumbra_width in [("hard", 20, 0), ("pcss", 10, 0.087), ("pcss", 20, 0.176),
                                                          ("vssm", 20, 0.176)]:
            visibility = (self.render_view(*arguments, "--shadows", shadow_filter, "--light-size", light_size)
                          [100, :, 0] / (0.8 * 3 / np.pi))
            self.assert_close(visibility[[0, -1]], [0, 1], 0.02)
            # For a disk light, visibility rises from 0.1 to 0.9 over 0.69 of penumbra_width.
            self.assert_close(((visibility > 0.1) & (visibility < 0.9)).sum() * 0.4 / 201, 0.69 * penumbra_width, 0.03)

    def test_view_modes_show_mip_levels_sh_bands_and_preview_sheets(self):
        self.run_tool("ibl", self.write_linear_environment(), "-o", "sky.ktx2")
        front_view = ("sky.ktx2", "--orbit", "0,0", "--show")
        self.assert_close(self.render_view(*front_view, "sky", "--level", 5)[100, 160], [1, 1, 1 / 3], 0.02)
        self.assert_close(self.render_view(*front_view, "sh", "--bands", 1), 1, 0.01)
        self.assert_close(self.render_view(*front_view, "sh")[100, 160], [1, 1, 0], 0.01)
        for face, channel in [("+x", 0), ("+y", 1)]:
            self.assertEqual(self.render_view(*front_view, "sheet", "--face", face, "--level", 1)[110, 160].argmax(),
                             channel)
        self.run_tool("lut", "kulla-conty", "-o", "table.ktx2")
        self.run_tool("info", "table.ktx2", "--preview", "sheet.png")
        self.assert_close(read_image("sheet.png")[-1, 383], 1 - np.log(2), 0.01)
        self.run_tool("view", "table.ktx2", "--width", 772, "--height", 418, "--screenshot", "out.png",
                      expected_stderr="sheet")
        self.assert_close(read_image("out.png"), read_image("sheet.png"), 0.004)

    def test_every_file_kind_renders_standalone_and_has_a_labeled_preview(self):
        for name in bake_all_file_kinds(self):
            self.run_tool("view", name, "--width", 160, "--height", 90, "--screenshot", "out.png")
            self.assertGreater(read_image("out.png").std(), 0.03, name)
            self.run_tool("info", name, "--preview", "sheet.png")
            preview = read_image("sheet.png")
            self.assertTrue(preview[:30].max() > 0.9 and preview[50:].std() > 0.01, name)

    def test_print_view_flags_reproduce_the_screenshot(self):
        view_flags = ("--bands", 2, "--light", "10,20", "--no-tone-map", "--width", 200, "--height", 100)
        printed_flags = self.run_tool("view", self.write_linear_environment(), *view_flags, "--print-view",
                                      "--screenshot", "a.png").stdout.split()
        self.run_tool("view", "sky.exr", *printed_flags, "--screenshot", "b.png")
        self.assertEqual(Path("a.png").read_bytes(), Path("b.png").read_bytes())

    def get_camera_flags(self, *arguments):
        flags = dict(flag.split("=") for flag in self.run_tool("view", *arguments, "--print-view").stdout.split())
        return {name: np.array(flags[f"--{name}"].split(","), float).round(4).tolist()
                for name in ["orbit", "zoom", "eye", "fov"] if f"--{name}" in flags}

    def test_default_camera_is_inside_an_inward_facing_mesh(self):
        Path("room.obj").write_text(ROOM_OBJ)
        expected_camera = {"orbit": [90, 0], "zoom": [1], "eye": [7.2, 0.9, 2], "fov": [60]}
        self.assertEqual(self.get_camera_flags("room.obj"), expected_camera)
        self.assertEqual(self.get_camera_flags("room.obj", "--fov", 80), {**expected_camera, "fov": [80]})
        self.assertNotIn("eye", self.get_camera_flags("room.obj", "--orbit", "10,10"))
        self.assertNotIn("eye", self.get_camera_flags("room.obj", "--normals", "flip"))

    def test_default_camera_avoids_a_pillar_in_the_center(self):
        Path("room.obj").write_text(ROOM_OBJ + make_box_obj([4, 0, 1.5], [5, 3, 2.5], "pillar"))
        eye = np.array(self.get_camera_flags("room.obj")["eye"])
        self.assertTrue(np.all((eye > 0) & (eye < [9, 3, 4])), eye)
        self.assertGreater(np.abs(eye[::2] - [4.5, 2]).max(), 0.5)

    def test_default_camera_faces_the_missing_wall_of_a_room(self):
        lines = make_box_obj([2, 0, 0], [0, 2, 2]).splitlines(keepends=True)
        for line_index, azimuth in [(9, 90), (10, -90), (14, 0)]:
            Path("room.obj").write_text("".join(lines[:line_index] + lines[line_index + 1:]))
            camera = self.get_camera_flags("room.obj")
            self.assertEqual((camera["orbit"], camera.get("eye")), ([azimuth, 0], None))

    def test_renderer_and_viewer_share_the_default_camera(self):
        Path("room.obj").write_text(ROOM_OBJ + make_box_obj([20, 0, 0], [30, 9, 9], "neighbor"))
        Path("statue.obj").write_text(FLOOR_OBJ + make_sphere_obj([0, 0.45, 0], 0.4, 4))
        for arguments in [("room.obj", "--occluder", "neighbor"), ("statue.obj",)]:
            self.run_tool("render", *arguments, "--env", "1,1,1", *SMALL_IMAGE, "--samples", 1, "-o", "reference.exr")
            self.assertEqual(self.get_camera_flags(*arguments, "reference.exr"), self.get_camera_flags(*arguments))

    def test_black_reference_has_no_relative_error(self):
        Path("floor.obj").write_text(FLOOR_OBJ)
        for environment in ["0,0,0", "1e-9,1e-9,1e-9"]:
            self.run_tool("render", "floor.obj", "--env", environment, *SMALL_IMAGE, "--samples", 1, "-o", "black.exr")
            for flags, expected_status in [(("--screenshot", "out.png"), 0), (("--max-error", 1e6), 1)]:
                result = self.run_tool("view", "floor.obj", "1,1,1", "black.exr", *flags,
                                       expected_status=expected_status, expected_stderr="the reference is black")
                self.assertEqual(result.stdout, "")

    def test_auto_exposure_follows_the_light_in_view(self):
        """The mean light of the probes is far below the floor's, and that of the environment far above it."""
        Path("floor.obj").write_text(FLOOR_OBJ)
        up = make_latlong_directions(16)[..., 1:2].repeat(3, -1)
        write_image("above.exr", np.where(up > 0, 50, 0.01))
        write_image("below.exr", np.where(up > -0.5, 0.01, 0.5))
        Path("level.obj").write_text(FLOOR_OBJ.replace("1 0 ", "1 0.01 ") + make_box_obj([1, -9, -1], [-1, 0, 1]))
        self.run_tool("probes", "level.obj", "--env", "above.exr", "--bounds=-1,-9,-1,1,1,1", "--grid", "1,10,1",
                      "--samples", 256, "-o", "level.json")
        self.run_tool("wavelet", "floor.obj", "--size", 16, "-o", "floor.glb")
        for files in [("level.obj", "level.json"), ("floor.glb", "below.exr")]:
            self.run_tool("view", *files, "--eye", "0,0.5,0", "--orbit", "0,90", *SMALL_IMAGE, "--screenshot", "a.png")
            self.assert_close(srgb_to_linear(read_image("a.png")), 0.2, 0.03)

    def test_auto_exposure_does_not_clip_a_subject_on_a_dark_background(self):
        Path("floor.obj").write_text(FLOOR_OBJ)
        self.run_tool("view", "floor.obj", "0.02,0.02,0.02", "--sun", "0,1,0", "--orbit", "0,90", "--zoom", 0.6,
                      *SMALL_IMAGE, "--no-tone-map", "--screenshot", "out.png")
        image = srgb_to_linear(read_image("out.png"))
        self.assert_close(image[0, 0] * (3 / np.pi + 0.02) * 0.8 / 0.02, 1, 0.12)

    def test_png_render_matches_the_viewer(self):
        Path("floor.obj").write_text(FLOOR_OBJ)
        camera_flags = ("--orbit", "0,90", "--zoom", 5, *SMALL_IMAGE)
        for view_flags, render_flags in [((), ()), (("--exposure", -1), ("--display-exposure", -1)),
                                         (("--exposure", -1, "--no-tone-map"),
                                          ("--display-exposure", -1, "--no-tone-map"))]:
            self.run_tool("view", "floor.obj", "9,2,0.5", *camera_flags, *view_flags, "--screenshot", "view.png")
            self.run_tool("render", "floor.obj", "--env", "9,2,0.5", *camera_flags, *render_flags, "-o", "render.png")
            self.assert_close(read_image("render.png").mean((0, 1)), read_image("view.png").mean((0, 1)), 0.005)
        self.run_tool("render", "floor.obj", "--env", "1,1,1", "--display-exposure", 1, "-o", "render.exr",
                      expected_status=2, expected_stderr="--display-exposure needs a .png")

    def test_front_faces_hide_coincident_back_faces(self):
        """The two sides have different diagonals, so their depths differ by rounding."""
        back_face = "o back\nv 1 0 1\nv -1 0 1\nv -1 0 -1\nv 1 0 -1\nf -4 -3 -2 -1\n"
        write_image("sky.exr", 1 + make_latlong_directions(16)[..., 1:2].repeat(3, -1) * 0.9)
        for text in [FLOOR_OBJ + back_face, back_face + FLOOR_OBJ]:
            Path("sheet.obj").write_text(text)
            self.run_tool("prt", "sheet.obj", "--unshadowed", "-o", "sheet.glb")
            for elevation, irradiance in [(50, 1.6), (-50, 0.4)]:
                image = self.render_view("sheet.glb", "sky.exr", f"--orbit=25,{elevation}", "--zoom", 3, "--fov", 20,
                                         "--no-window")
                self.assert_close(image[60:140, 120:200], 0.8 * irradiance, 0.03)

    def test_baked_vertex_colors_are_shown_unlit_unless_an_environment_is_given(self):
        write_image("albedo.png", np.full((2, 2, 3), [1, 0.8, 0.6]), "uint8")
        albedo = 0.9 * srgb_to_linear(np.array([1, 0.8, 0.6]))
        scene = write_gltf([{"mesh": 0}], {"pbrMetallicRoughness": {"baseColorFactor": [0.9, 0.9, 0.9, 1],
                                                                    "baseColorTexture": {"index": 0}}},
                           textures=[{"source": 0}], images=[{"uri": "albedo.png"}])
        self.run_tool("prt", scene, "--env", "4,2,1", "-o", "lit.glb")

        def get_center_pixel(*arguments):
            self.run_tool("view", "lit.glb", *arguments, *SMALL_IMAGE, "--screenshot", "out.png")
            return srgb_to_linear(read_image("out.png")[32, 48])

        self.assert_close(get_center_pixel(), albedo * [1, 0.5, 0.25], 0.01)
        self.assert_close(get_center_pixel("--orbit=0,-60"), 0, 0.001)
        self.assert_close(get_center_pixel("0.5,0.5,0.5", "--exposure", 0), albedo * 0.5, 0.01)
        self.assertLess(self.measure_error(["lit.glb"], (scene, "--env", "4,2,1", "--orbit", "0,90", "--zoom", 5),
                                           sample_count=32), 0.02)

    def test_texture_transform_nearest_filter_and_vertex_alpha_match_the_reference(self):
        """Each feature is also removed from the viewer's input, which must increase the error.

        Blending has four levels of coverage, which accounts for an error of about 0.07.
        """
        write_image("albedo.png", np.random.default_rng(1).random((4, 4, 3)), "uint8")
        transform = {"offset": [0.2, 0.1], "rotation": 0.5, "scale": [0.9, 0.6]}
        alphas = np.array([0, 1, 1, 0, 1, 0], "f4")
        Path("colors.bin").write_bytes(np.c_[np.ones((6, 3), "f4"), alphas].tobytes())

        def write_scene(alpha_mode, omitted_feature=None):
            texture = {"index": 0, "extensions": {"KHR_texture_transform":
                                                  {} if omitted_feature == "transform" else transform}}
            path = Path(write_gltf([{"mesh": 0}],
                                   {"alphaMode": alpha_mode, "pbrMetallicRoughness": {"baseColorTexture": texture}},
                                   textures=[{"source": 0, "sampler": 0}], images=[{"uri": "albedo.png"}],
                                   samplers=[{"magFilter": 9729 if omitted_feature == "nearest" else 9728}],
                                   extensionsUsed=["KHR_texture_transform"]))
            document = json.loads(path.read_text())
            document["buffers"].append({"uri": "colors.bin", "byteLength": 96})
            document["bufferViews"].append({"buffer": 1, "byteLength": 96})
            document["accessors"].append({"bufferView": 3, "componentType": 5126, "count": 6, "type": "VEC4"})
            if omitted_feature != "alpha":
                document["meshes"][0]["primitives"][0]["attributes"]["COLOR_0"] = 3
            path.write_text(json.dumps(document))
            return path

        for alpha_mode, max_error, features in [("MASK", 0.02, ["transform", "nearest", "alpha"]),
                                                ("BLEND", 0.09, ["alpha"])]:
            render_arguments = (write_scene(alpha_mode), "--env", "1,1,1", "--orbit", "0,90", "--zoom", 1.4)
            error = self.measure_error(["scene.gltf", "1,1,1"], render_arguments)
            self.assertLess(error, max_error, alpha_mode)
            for feature in features:
                self.run_tool("view", write_scene(alpha_mode, feature), "1,1,1", "reference.exr",
                              "--max-error", 2 * max_error, expected_status=1, expected_stderr="the error is")

    def test_load_errors_set_the_exit_status_and_name_the_cause(self):
        Path("floor.obj").write_text(FLOOR_OBJ)
        Path("invalid.json").write_text("{")
        self.run_tool("sh", "1,1,1", "-o", "sh.json")
        self.run_tool("sdf", "floor.obj", "--size", 16, "--shard", "1/2", "-o", "shard.bin")
        Path("shard.bin").rename("shard.ktx2")
        for arguments, expected_status, expected_stderr in [
                (["invalid.json"], 1, "error: invalid.json: "), (["missing.obj"], 1, "error: missing.obj: "),
                (["missing.hdr"], 1, "error: missing.hdr: "), (["shard.ktx2"], 1, "error: shard.ktx2 is a shard"),
                (["sh.json", "--rotate", 90], 2, "error: --rotate changes an environment"),
                (["floor.obj", "--sun", "0,0,0"], 2, "error: --sun: the direction is zero")]:
            self.run_tool("view", *arguments, "--print-view", expected_status=expected_status,
                          expected_stderr=expected_stderr)

    def test_scene_with_a_missing_texture_is_shown(self):
        Path("floor.mtl").write_text("newmtl paint\nmap_Kd gone.png\n")
        Path("floor.obj").write_text("mtllib floor.mtl\nusemtl paint\n" + FLOOR_OBJ)
        self.run_tool("view", "floor.obj", "--screenshot", "floor.png", expected_stderr="texture gone.png is left out")

    def test_example_pipeline_renders_images_and_is_then_up_to_date(self):
        command = ["make", "-s", "-f", SOURCE_DIRECTORY / "examples/Makefile", f"BIN={BUILD_DIRECTORY}/bin", "PATHS=16"]
        subprocess.run([*command, "-j2"], check=True, capture_output=True)
        for name in ["sky-spheres", "knot-glossy-sky", "knot-sdf", "example-room-prt-sky", "example-room-split-sky",
                     "example-room-probes", "example-room-reflections-sky"]:
            self.assertGreater(read_image(f"out/{name}.png").std(), 0.1)
        self.assertEqual(subprocess.run([*command, "-q"]).returncode, 0)
