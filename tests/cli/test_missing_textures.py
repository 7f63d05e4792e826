"""A texture that cannot be read is an error if the bake would sample it."""
from pathlib import Path

from support import ToolTestCase, write_gltf, write_image
from test_scene import QUADRANT_TEXTURE, TEXTURED_FLOOR_OBJ

SAMPLING_COMMANDS = [("prt", "-o", "out.glb"), ("wavelet", "--size", 16, "-o", "out.glb"),
                     ("probes", "--env", "1,1,1", "--grid", "1,1,1", "-o", "out.json"),
                     ("render", "--env", "1,1,1", "--width", 4, "--height", 4, "-o", "out.exr")]


def write_gltf_with_missing_image(material):
    return write_gltf([{"mesh": 0}], material, textures=[{"source": 0}], images=[{"uri": "paint.png"}])


class MissingTextureTest(ToolTestCase):
    def setUp(self):
        super().setUp()
        Path("floor.mtl").write_text("newmtl paint\nmap_Kd paint.png\n")
        Path("floor.obj").write_text(TEXTURED_FLOOR_OBJ)

    def test_every_baker_fails_unless_the_flag_allows_it(self):
        for arguments in SAMPLING_COMMANDS:
            result = self.run_tool(*arguments, "floor.obj", expected_status=1, expected_stderr="texture paint.png")
            self.assertIn("--allow-missing-textures", result.stderr)
            self.assertEqual(list(Path().glob("out.*")), [])
            self.run_tool(*arguments, "floor.obj", "--allow-missing-textures",
                          expected_stderr="warning: floor.obj: texture paint.png")
            for path in Path().glob("out.*"):
                path.unlink()

    def test_undecodable_texture_is_an_error(self):
        truncated = Path(write_image("paint.png", QUADRANT_TEXTURE, "uint8")).read_bytes()[:50]
        scene = write_gltf_with_missing_image({"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}})
        for contents in [truncated, b"", b"version https://git-lfs.github.com/spec/v1\n"]:
            Path("paint.png").write_bytes(contents)
            self.run_tool("prt", scene, "-o", "out.glb", expected_status=1, expected_stderr="texture paint.png")
            self.run_tool("prt", scene, "-o", "out.glb", "--allow-missing-textures", expected_stderr="paint.png")

    def test_texture_that_is_not_sampled_is_not_required(self):
        self.run_tool("prt", "floor.obj", "--albedo", 0.5, "-o", "out.glb")
        self.run_tool("sdf", "floor.obj", "--size", 8, "-o", "out.ktx2")
        self.assertEqual(self.read_info("floor.obj")["triangles"], 2)
        scene = write_gltf_with_missing_image({"emissiveFactor": [1, 1, 1], "emissiveTexture": {"index": 0}})
        self.run_tool("prt", scene, "--no-constant-light", "-o", "out.glb", expected_stderr="warning")
        self.run_tool("prt", scene, "-o", "out.glb", expected_status=1, expected_stderr="texture paint.png")
        self.run_tool(*SAMPLING_COMMANDS[2], scene, expected_status=1, expected_stderr="texture paint.png")

    def test_missing_material_library_is_a_warning_and_is_in_the_file_list(self):
        Path("floor.mtl").unlink()
        result = self.run_tool("prt", "floor.obj", "-o", "out.glb", "--file-list", "-", expected_stderr="floor.mtl")
        self.assertEqual(result.stdout, "input floor.obj\noutput out.glb\nmissing [fF][lL][oO][oO][rR].[mM][tT][lL]\n")
