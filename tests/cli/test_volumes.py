"""Output files of bake-sdf."""
import struct
from pathlib import Path

import numpy as np
import OpenImageIO as oiio

from support import FLOOR_OBJ, ToolTestCase, make_box_obj, read_ktx2_level

BOX_MIN, BOX_MAX = np.array([0.25, 0.25, 0.25]), np.array([1, 0.75, 1.25])
GRID_FLAGS = ("--bounds=0,0,0,2,1,1.5", "--size", 16)
VOXEL_CENTERS = (np.stack(np.meshgrid(*map(np.arange, (12, 8, 16)), indexing="ij")[::-1], -1) + 0.5) / 8
SLAB_DISTANCES = np.maximum(BOX_MIN - VOXEL_CENTERS, VOXEL_CENTERS - BOX_MAX)
EXACT_SDF = np.linalg.norm(np.maximum(SLAB_DISTANCES, 0), axis=-1) + np.minimum(SLAB_DISTANCES.max(-1), 0)


class SdfVolumeTest(ToolTestCase):
    def assert_matches_exact_sdf(self, distances, tolerance):
        """Adds 0.1 voxel to `tolerance` where the exact distance exceeds 3 voxels."""
        self.assert_close(
            (np.reshape(distances, EXACT_SDF.shape) - EXACT_SDF) / (tolerance + (EXACT_SDF > 3 / 8) / 80), 0, 1)

    def setUp(self):
        super().setUp()
        Path("box.obj").write_text(make_box_obj(BOX_MIN, BOX_MAX))

    def test_every_pixel_format_decodes_with_metadata_scale_and_bias(self):
        for pixel_format, dtype, divisor, tolerance in [("r32f", "f4", 1, 1e-6), ("r16f", "f2", 1, 5e-4),
                                                        ("r16", "u2", 65535, 2e-5), ("r8", "u1", 255, 5e-3)]:
            for path in ["box.dds", "box.ktx2"]:
                self.run_tool("sdf", "box.obj", *GRID_FLAGS, "--format", pixel_format, "-o", path)
                self.assert_matches_exact_sdf(self.run_eval(path, queries=VOXEL_CENTERS.reshape(-1, 3)), tolerance)
            info, texels = self.read_info("box.ktx2"), read_ktx2_level("box.ktx2", 0, dtype)
            self.assert_matches_exact_sdf(texels / divisor * info["scale"] + info["bias"], tolerance)
            self.assert_close(np.frombuffer(Path("box.dds").read_bytes(), dtype, EXACT_SDF.size, 148), texels, 0)
            self.assertEqual([info[key] for key in ("low", "high", "size")], [[0, 0, 0], [2, 1, 1.5], [16, 8, 12]])
        self.run_tool("sdf", "box.obj", *GRID_FLAGS, "--format", "r8", "--range", 0.2, "--compress", "zstd",
                      "-o", "box.ktx2")
        self.assert_close(self.run_eval("box.ktx2", queries=VOXEL_CENTERS.reshape(-1, 3))[:, 0],
                          EXACT_SDF.clip(-0.2, 0.2).ravel(), 1e-3)

    def test_r16f_is_accurate_at_extreme_mesh_scales(self):
        for scale in (1e-9, 1e9):
            self.run_tool("sdf", "box.obj", "--scale", scale, "--format", "r16f", "-o", "box.ktx2")
            self.assert_close(self.run_eval("box.ktx2", queries=[np.array([0.3, 0.5, 0.75]) * scale]) / scale,
                              -0.05, 1e-4)

    def test_unity_target_writes_a_normalized_x_flipped_vector_field(self):
        self.run_tool("sdf", "box.obj", *GRID_FLAGS, "--target", "unity", "-o", "box.vf")
        data = Path("box.vf").read_bytes()
        self.assertEqual(struct.unpack_from("<4s3H", data), (b"VF_F", 16, 8, 12))
        self.assert_matches_exact_sdf(2 * np.frombuffer(data[10:], "f4").reshape(EXACT_SDF.shape)[..., ::-1], 1e-6)
        self.assert_close(self.run_eval("box.vf", queries=[VOXEL_CENTERS[3, 4, 5]]), EXACT_SDF[3, 4, 5], 1e-6)
        Path("box.vf").write_bytes(data[:-4] + bytes(4))
        self.run_tool("info", "box.vf", expected_status=1, expected_stderr="another bake")

    def test_godot_target_writes_a_slice_atlas_and_import_sidecar(self):
        self.run_tool("sdf", "box.obj", *GRID_FLAGS, "--target", "godot", "-o", "box.exr")
        image = oiio.ImageInput.open("box.exr")
        self.assertEqual((image.spec().channelnames, image.spec().format), (("R",), oiio.HALF))
        self.assert_matches_exact_sdf(image.read_image(oiio.FLOAT), 5e-4)
        self.assert_close(self.run_eval("box.exr", queries=[VOXEL_CENTERS[3, 4, 5]]), EXACT_SDF[3, 4, 5], 5e-4)
        self.assertIn("slices/vertical=12\n", Path("box.exr.import").read_text())
        self.run_tool("sdf", "box.obj", "--target", "godot", "-o", "box.exr")
        self.assertIn("slices/vertical=64\n", Path("box.exr.import").read_text())

    def test_summary_reports_boundary_edges(self):
        self.assertNotIn("open", self.run_tool("sdf", "box.obj", "--voxel-size", 0.05, "-o", "box.ktx2").stderr)
        self.assertEqual(self.read_info("box.ktx2")["size"], [17, 12, 22])
        Path("both.obj").write_text(make_box_obj(BOX_MIN, BOX_MAX) + FLOOR_OBJ)
        self.run_tool("sdf", "both.obj", "-o", "box.ktx2", expected_stderr="open along 4 edges, no inside in 1 sheet")
        self.assertNotIn("open", self.run_tool("sdf", "both.obj", "--exclude", "floor", "-o", "box.ktx2").stderr)

    def test_lone_inward_shell_is_filled_with_a_warning_that_names_the_flag(self):
        Path("room.obj").write_text(make_box_obj(BOX_MIN, BOX_MAX).replace("v 0.25 ", "v 1.75 "))  # Mirrors it in x.
        for flags, expected in [((), -0.1), (("--inward", "solid"), -0.1), (("--inward", "room"), 0.1)]:
            stderr = self.run_tool("sdf", "room.obj", *flags, "--quiet", "-o", "room.ktx2").stderr
            self.assertEqual("--inward room" in stderr, not flags)
            self.assert_close(self.run_eval("room.ktx2", queries=[[1.1, 0.5, 0.75]]), expected, 1e-4)

    def test_bounds_keep_double_precision_through_shards(self):
        Path("far.obj").write_text(make_box_obj([0, 0, 5400000], [1, 1, 5400002]))
        flags = ("--bounds=0,0,5399999.6,1,1,5400000.6", "--size", 20)
        self.run_tool("sdf", "far.obj", *flags, "--shard", "1/1", "-o", "far.shard")
        self.run_tool("merge", "far.shard", "-o", "far.ktx2")
        self.assert_close(self.read_info("far.ktx2")["low"][2] - 5399999.6, 0, 1e-6)
        self.assert_close(self.run_eval("far.ktx2", queries=[[0.5, 0.5, 5400000.07]]), -0.07, 1e-4)

    def test_invalid_grid_flags_are_rejected(self):
        for flags, expected_stderr in [
                (("--bounds=0,0,0,1,-1,1",), "--bounds"), (("--bounds=0,0,0,1,1",), "--bounds"),
                (("--voxel-size", 1e-6), "limits"), (("--size", 8, "--voxel-size", 1), "not both")]:
            self.run_tool("sdf", "box.obj", *flags, "-o", "box.ktx2",
                          expected_status=2, expected_stderr=expected_stderr)
