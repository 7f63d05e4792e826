"""Glossy PRT, wavelet transport, mesh subdivision, and the attributes and materials exported to GLB."""
import json
import zlib
from pathlib import Path

import numpy as np
import OpenImageIO as oiio

from support import (FLOOR_OBJ, GlbReader, ToolTestCase, make_box_obj, make_latlong_directions, make_sphere_obj,
                     normalize, read_image, write_gltf, write_image)
from test_scene import QUADRANT_TEXTURE, TEXTURED_FLOOR_OBJ

SPHERE_ON_FLOOR_OBJ = FLOOR_OBJ + make_sphere_obj([0, 0.45, 0], 0.4)


def read_varints(data, offset, count):
    """Returns `count` unsigned LEB128 values from `data` at `offset`, and the offset after them."""
    values = []
    while len(values) < count:
        length = next(i for i, byte in enumerate(data[offset:offset + 5]) if byte < 128) + 1
        values.append(sum((byte & 127) << 7 * i for i, byte in enumerate(data[offset:offset + length])))
        offset += length
    return np.array(values, int), offset


def decode_wavelet_matrix(glb):
    """Returns the dense quantized transport matrix and its quantization steps, as specified in docs/formats.md."""
    arrays = {name: glb.read_accessor(index) for name, index in glb.metadata["accessors"].items()}
    matrix = np.zeros((256 * len(arrays["sizes"]), 6 * glb.metadata["size"] ** 2 + 1152))
    remaining = arrays["blocks"].tobytes()
    for block_index, (compressed_size, _) in enumerate(arrays["sizes"]):
        data, remaining = zlib.decompress(remaining[:compressed_size]), remaining[compressed_size:]
        (column_count,), offset = read_varints(data, 0, 1)
        column_deltas, offset = read_varints(data, offset, column_count)
        entry_counts = np.frombuffer(data, "u1", column_count, offset).astype(int) + 1
        row_deltas = np.frombuffer(data, "u1", entry_counts.sum(), offset + column_count).astype(int) + 1
        rows = np.concatenate([deltas.cumsum() - 1 for deltas in np.split(row_deltas, entry_counts.cumsum()[:-1])])
        codes, _ = read_varints(data, offset + column_count + len(row_deltas), len(row_deltas))
        matrix[256 * block_index + rows, np.repeat((column_deltas + 1).cumsum() - 1, entry_counts)] = (
            (codes // 2 + 1) * (-1) ** codes)
    return matrix[:len(arrays["steps"])], arrays["steps"]


class TransportTest(ToolTestCase):
    maxDiff = None

    def write_sun_environment(self):
        pixels = 0.2 * (1 + make_latlong_directions(128))
        pixels[30, 100] = [9000, 8000, 6000]
        return write_image("sun.exr", pixels)

    def test_subdivision_bounds_edge_length_without_cracks_or_black_vertices(self):
        Path("scene.obj").write_text(FLOOR_OBJ + make_box_obj([-0.3, 0.2, -0.3], [0.3, 0.5, 0.3]))
        for tool in ["prt", "wavelet"]:
            self.run_tool(tool, "scene.obj", "--max-edge", 0.2, "-o", "out.glb")
            glb = GlbReader("out.glb")
            for primitive, area, boundary_length in zip(glb.primitives, [4, 1.44], [8, 0], strict=True):
                triangles = glb.read_accessor(primitive["attributes"]["POSITION"])[
                    glb.read_accessor(primitive["indices"]).reshape(-1, 3)]
                edges = np.roll(triangles, -1, 1) - triangles
                self.assertLessEqual(np.linalg.norm(edges, axis=-1).max(), 0.2)
                self.assert_close(np.linalg.norm(np.cross(edges[:, 0], edges[:, 1]), axis=-1).sum() / 2, area, 1e-4)
                half_edges = {(tuple(triangle[k]), tuple(triangle[k - 1])) for triangle in triangles for k in range(3)}
                self.assert_close(sum(np.linalg.norm(np.subtract(a, b)) for a, b in half_edges
                                      if (b, a) not in half_edges), boundary_length, 1e-4)
            vertices = self.run_eval("out.glb", "--env", "1,1,1")
            self.assertGreater(vertices[:, 6:].min(), 0.2)
            self.assertLess(vertices[np.abs(vertices[:, :3]).sum(1) == 0, 6], 0.7)
        self.run_tool("prt", "scene.obj", "--max-edge", 1e-4, "-o", "out.glb",
                      expected_status=2, expected_stderr="--max-edge")

    def test_duplicate_vertices_on_a_uv_seam_have_identical_irradiance(self):
        seam_obj = TEXTURED_FLOOR_OBJ.replace("f -4/1 -3/2 -2/3 -1/4", "f -4/1 -3/2 -2/3\nf -4/4 -2/1 -1/2")
        Path("scene.obj").write_text(seam_obj + make_sphere_obj([0, 0.5, 0], 0.4, 6))
        for arguments in [("prt",), ("prt", "--glossy"), ("wavelet",)]:
            self.run_tool(*arguments, "scene.obj", "--only", "floor", "--max-edge", 0.1, "-o", "out.glb")
            vertices = self.run_eval("out.glb", "--env", self.write_linear_environment())
            self.assertLess(len(np.unique(vertices[:, :3], axis=0)), len(vertices) - 16)
            self.assertEqual(len(np.unique(vertices[:, :3], axis=0)), len(np.unique(vertices, axis=0)))

    def test_occlusion_bent_normal_and_color_attributes_match_reference(self):
        wall_obj = "o wall\nv -1 -900 900\nv -1 -900 -900\nv -1 900 -900\nv -1 900 900\nf -4 -3 -2 -1\n"
        Path("scene.obj").write_text(FLOOR_OBJ + wall_obj.replace("v -1", "v -1.1"))
        for glossy_flags in [(), ("--glossy",)]:
            self.run_tool("prt", "scene.obj", *glossy_flags, "--only", "floor", "--samples", 8192, "--env", "8,4,2",
                          "--error" if glossy_flags else "--seed", 0, "-o", "out.glb",
                          expected_stderr="colors divided")
            glb = GlbReader("out.glb")
            self.assert_close(glb.read_attribute("_OCCLUSION"), 0.5, 0.01)
            # Over a quarter sphere, the cosine-weighted mean direction has x : y = 2 : pi.
            self.assert_close(glb.read_attribute("_BENT_NORMAL"), normalize(np.array([2, np.pi, 0])), 0.01)
            self.assert_close(glb.read_attribute("COLOR_0") * glb.metadata["color_scale"],
                              self.run_eval("out.glb", "--env", "8,4,2")[:, 6:], 1e-4)
            self.assertIn("KHR_materials_unlit", glb.json["materials"][glb.primitives[0]["material"]]["extensions"])

    def test_preview_hides_coincident_back_faces(self):
        previews = []
        for text in [FLOOR_OBJ + "f 4 3 2 1\n", FLOOR_OBJ.replace("f ", "f 4 3 2 1\nf ")]:
            Path("sheet.obj").write_text(text + "o ground\nv -1 -0.1 1\nv 1 -0.1 1\nv 0 -0.1 -1\nf -3 -2 -1\n")
            self.run_tool("prt", "sheet.obj", "--only", "floor", "--max-edge", "none", "--bounces", 0, "-o", "out.glb")
            self.run_tool("info", "out.glb", "--preview", "out.png")
            previews.append(read_image("out.png"))
        self.assert_close(previews[0], previews[1], 0.01)

    def test_gltf_materials_uvs_and_images_are_preserved(self):
        images = [Path(write_image(name, QUADRANT_TEXTURE, "uint8")).read_bytes() for name in ["a.png", "b.jpg"]]
        material = {"name": "paint", "alphaMode": "MASK", "alphaCutoff": 0.25, "emissiveFactor": [1, 0.5, 0],
                    "normalTexture": {"index": 1, "scale": 0.5}, "occlusionTexture": {"index": 0, "strength": 0.75},
                    "pbrMetallicRoughness": {"baseColorFactor": [1, 0.75, 0.5, 1], "baseColorTexture": {"index": 0},
                                             "metallicRoughnessTexture": {"index": 1},
                                             "metallicFactor": 0.25, "roughnessFactor": 0.125}}
        write_gltf([{"mesh": 0}], material, textures=[{"source": 0}, {"source": 1}],
                   images=[{"uri": "a.png"}, {"uri": "b.jpg"}])
        for tool in ["prt", "wavelet"]:
            self.run_tool(tool, "scene.gltf", "--max-edge", 1, "-o", "out.glb")
            glb = GlbReader("out.glb")
            self.assertEqual(glb.json["materials"], [material])
            self.assertEqual([glb.read_buffer_view(image["bufferView"]) for image in glb.json["images"]], images)
            floor = {name: glb.read_accessor(index) for name, index in glb.primitives[0]["attributes"].items()}
            self.assert_close(floor["TEXCOORD_0"], (floor["POSITION"][:, ::2] + 1) / 2, 1e-6)

    def test_opacity_map_is_packed_into_base_color_alpha(self):
        write_image("paint.tga", QUADRANT_TEXTURE, "uint8")
        write_image("alpha.png", QUADRANT_TEXTURE[..., 1:2], "uint8")
        Path("floor.mtl").write_text("newmtl paint\nmap_Kd paint.tga\nmap_d alpha.png\n")
        Path("floor.obj").write_text(TEXTURED_FLOOR_OBJ)
        self.run_tool("prt", "floor.obj", "-o", "out.glb")
        Path("packed.png").write_bytes(GlbReader("out.glb").read_buffer_view(0))
        reader_config = oiio.ImageSpec()
        reader_config.attribute("oiio:UnassociatedAlpha", 1)
        self.assert_close(oiio.ImageInput.open("packed.png", reader_config).read_image(oiio.FLOAT),
                          QUADRANT_TEXTURE[..., [0, 1, 2, 1]], 0.003)

    def test_unoccluded_glossy_vertex_reflects_the_environment(self):
        Path("floor.obj").write_text(FLOOR_OBJ)
        self.run_tool("prt", "floor.obj", "--glossy", "-o", "out.glb", expected_stderr="5 bands")
        vertices = self.run_eval("out.glb", "--env", self.write_linear_environment(), "--eye", "3,2,1",
                                 "--roughness", 0)
        self.assert_close(vertices[:, 6:], 1 + normalize([3, 2, 1] - vertices[:, :3]) * [-1, 1, -1], 0.01)
        self.assert_close(self.run_eval("out.glb", "--env", "sky.exr")[:, 6:], [1, 5 / 3, 1], 1e-3)

    def test_reported_compression_error_matches_measured_error(self):
        Path("scene.obj").write_text(SPHERE_ON_FLOOR_OBJ)
        bake_arguments = ("prt", "scene.obj", "--glossy", "--max-edge", 0.05, "--samples", 512)
        eval_flags = ("--env", self.write_sun_environment(), "--eye", "0,3,3", "--roughness", 0.5)
        self.run_tool(*bake_arguments, "--error", 0, "-o", "raw.glb", expected_stderr="not compressed")
        reference, file_sizes = self.run_eval("raw.glb", *eval_flags)[:, 6:], []
        for tolerance in [0.01, 0.03]:
            self.run_tool(*bake_arguments, "--error", tolerance, "-o", "compressed.glb", expected_stderr="x smaller")
            info = self.read_info("compressed.glb")
            error = np.sqrt(np.mean((self.run_eval("compressed.glb", *eval_flags)[:, 6:] - reference) ** 2)
                            / np.mean(reference ** 2))
            self.assertLessEqual(info["error"], tolerance)
            self.assertTrue(0.5 < error / info["error"] < 1.5, (error, info["error"]))
            file_sizes.append(info["bytes"])
        self.assertLess(file_sizes[1], min(file_sizes[0], self.read_info("raw.glb")["bytes"] / 15))

    def test_wavelet_transport_and_light_files_follow_the_documented_format(self):
        Path("scene.obj").write_text(FLOOR_OBJ + make_sphere_obj([0, 0.45, 0], 0.4, 12))
        Path("scene.obj").write_text("mtllib m.mtl\nusemtl red\n" + Path("scene.obj").read_text())
        Path("m.mtl").write_text("newmtl red\nKd 0.9 0.4 0.1\n")
        self.run_tool("wavelet", "scene.obj", "--size", 16, "-o", "out.glb")
        self.run_tool("wavelet", self.write_sun_environment(), "--size", 16, "--terms", 60, "-o", "sun.json",
                      expected_stderr="by terms")
        glb = GlbReader("out.glb")
        matrix, steps = decode_wavelet_matrix(glb)
        expected = 0
        for term in json.loads(Path("sun.json").read_text())["coefficients"]:
            index = term["index"]
            cells_per_face = 4 ** int(np.log(max(index // 6, 1) + 0.5) / np.log(4))
            contribution = (steps[:, :1] * matrix[:, [index]]
                            * (glb.read_attribute("NORMAL") @ [term[axis] for axis in "xyz"]))
            if index < 384:
                green, red_delta, blue_delta = matrix[:, 1536 + 3 * index:][:, :3].T
                contribution += (steps[:, 1:] * np.stack([green + red_delta, green, green + blue_delta], -1)
                                 * term["energy"])
            expected += contribution * cells_per_face / np.pi
        self.assert_close(self.run_eval("out.glb", "--env", "sun.json")[:, 6:], np.maximum(expected, 0), 1e-4)
        self.assert_close(self.run_eval("out.glb", "--env", "sun.exr", "--terms", 60)[:, 6:],
                          np.maximum(expected, 0), 1e-4)
        self.assert_close(self.run_eval("out.glb", "--env", "sun.exr")[:, 6:], expected, 0.05)

    def test_wavelet_light_reports_truncation_error_by_term_count(self):
        self.run_tool("wavelet", self.write_sun_environment(), "--size", 16, "--terms", 9999, "-o", "all.json")
        light = json.loads(Path("all.json").read_text())
        basis_images = np.zeros((1536, 6, 16, 16))
        for image, term in zip(basis_images, light["coefficients"]):
            index = term["index"]
            if index < 6:
                image[index] = 1 / 256
                continue
            n = 2 ** int(np.log(index // 6 + 0.5) / np.log(4))
            (face, y, x, orientation), cell_size = np.unravel_index(index - 6 * n * n, (6, n, n, 3)), 16 // n
            haar = np.repeat([1, -1], cell_size // 2)
            pattern = np.outer(haar ** int(orientation != 0), haar ** int(orientation != 1))
            image[face, y * cell_size:(y + 1) * cell_size, x * cell_size:(x + 1) * cell_size] = pattern / cell_size ** 2
        energies = np.array([term["energy"] for term in light["coefficients"]])
        reconstruction = np.tensordot(energies, basis_images, (0, 0))
        self.assertGreater(reconstruction.min(), 0)
        self.assertGreater(len(light["errors"]), 1)
        for entry in light["errors"]:
            residual = np.tensordot(energies[entry["terms"]:], basis_images[entry["terms"]:], (0, 0))
            self.assert_close(entry["error"], np.linalg.norm(residual) / np.linalg.norm(reconstruction), 1e-5)
        self.run_tool("wavelet", "sun.exr", "--bounces", 1, "-o", "all.json",
                      expected_status=2, expected_stderr="--bounces")
