"""Reading glTF: geometry, materials and extensions."""
import json
import struct
import subprocess
from pathlib import Path

import numpy as np

from gltf_builder import QUAD_POSITIONS, QUAD_UVS, GltfBuilder, build_animated_scene
from support import ToolTestCase, make_sphere_obj, srgb_to_linear, write_image
from test_scene import QUADRANT_TEXTURE

RED, GREEN, BLUE = np.eye(3)


def make_material(color=(1, 1, 1, 1), texture=None, metalness=0, **properties):
    return {"pbrMetallicRoughness": {"baseColorFactor": list(color), "metallicFactor": metalness,
                                     **({"baseColorTexture": texture} if texture else {})}, **properties}


class GltfGeometryTest(ToolTestCase):
    def bake_positions(self, *arguments):
        self.run_tool("prt", *arguments, "--unshadowed", "-o", "out.glb")
        return self.run_eval("out.glb", "--env", "1,1,1")[:, :3]

    def test_every_component_type_is_read_interleaved(self):
        for dtype, maximum in [("i1", 127), ("u1", 255), ("i2", 32767), ("u2", 65535)]:
            for is_normalized in [False, True]:
                values = np.array([[3, 0, 100], [120, 7, 90], [110, 0, 2], [0, 5, 1]]) * (-1 if dtype[0] == "i" else 1)
                builder = GltfBuilder()
                accessor = builder.add_accessor(values, dtype, normalized=is_normalized, byteOffset=4)
                rows = b"".join(b"skip" + row.tobytes().ljust(8, b"x") for row in values.astype(dtype))
                builder.json["accessors"][accessor]["bufferView"] = builder.add_view(rows, byteStride=12)
                builder.add("nodes", mesh=builder.add_quad(POSITION=accessor))
                self.assert_close(self.bake_positions(builder.write(required=["KHR_mesh_quantization"])),
                                  values / (maximum if is_normalized else 1), 1e-7)

    def test_sparse_accessor_overrides_zeros(self):
        builder = GltfBuilder()
        positions = builder.add("accessors", componentType=5126, type="VEC3", count=4, sparse={
            "count": 3, "indices": {"bufferView": builder.add_view(bytes([0, 1, 3])), "componentType": 5121},
            "values": {"bufferView": builder.add_view(np.eye(3, dtype="f4").tobytes())}})
        builder.add("nodes", mesh=builder.add_quad(POSITION=positions))
        self.assert_close(self.bake_positions(builder.write()), [[1, 0, 0], [0, 1, 0], [0, 0, 0], [0, 0, 1]], 0)

    def test_strips_and_fans_keep_their_winding_order(self):
        for mode, indices in [(5, [0, 1, 3, 2]), (6, [0, 1, 2, 3])]:
            builder = GltfBuilder()
            attributes = {"POSITION": builder.add_accessor(QUAD_POSITIONS[indices])}
            builder.add("nodes", mesh=builder.add("meshes", primitives=[{"mode": mode, "attributes": attributes},
                                                                        {"mode": 1, "attributes": attributes}]))
            self.bake_positions(builder.write())
            self.assert_close(self.run_eval("out.glb", "--env", "1,1,1")[:, 3:6], [[0, 1, 0]] * 4, 0)

    def test_skin_morph_weights_and_gpu_instances_are_applied(self):
        path = build_animated_scene().write()
        self.assert_close(self.bake_positions(path, "--only", "cloth"),
                          [[-1, 0, 10.5], [3, 0, 10.5], [3, 0, 7.5], [-1, 0, 7.5]], 1e-6)
        self.assert_close(self.bake_positions(path, "--only", "tiles"),
                          np.r_[QUAD_POSITIONS + [5, 0, 0], QUAD_POSITIONS + [6, 0.5, 0]], 1e-6)

    def test_inverse_bind_matrices_replace_the_node_transform(self):
        builder = GltfBuilder()
        mesh = builder.add_quad(JOINTS_0=builder.add_accessor(np.zeros((4, 4)), "u1"),
                                WEIGHTS_0=builder.add_accessor([[1, 0, 0, 0]] * 4))
        builder.add("nodes", scale=[0.01] * 3, children=[1, 2])
        builder.add("nodes")
        builder.add("nodes", mesh=mesh, skin=builder.add(
            "skins", joints=[1], inverseBindMatrices=builder.add_accessor([np.diag([100, 100, 100, 1]).ravel()])))
        self.assert_close(self.bake_positions(builder.write()), QUAD_POSITIONS, 1e-6)

    def test_hidden_nodes_and_other_scenes_are_left_out(self):
        builder = GltfBuilder()
        builder.add("nodes", mesh=builder.add_quad())
        builder.add("nodes", children=[2], extensions={"KHR_node_visibility": {"visible": False}})
        builder.add("nodes", mesh=0, translation=[9, 0, 0])
        builder.add("nodes", mesh=0, translation=[0, 9, 0])
        builder.json.update(scene=1, scenes=[{"nodes": [3]}, {"nodes": [0, 1]}])
        self.assert_close(self.bake_positions(builder.write(), "--scale", 2), 2 * QUAD_POSITIONS, 0)

    def test_scene_may_list_a_node_whose_parent_is_outside_it(self):
        builder = GltfBuilder()
        builder.add("nodes", children=[builder.add("nodes", mesh=builder.add_quad())])
        builder.json["scenes"] = [{"nodes": [0]}]
        self.assert_close(self.bake_positions(builder.write()), QUAD_POSITIONS, 0)

    def test_meshopt_compression_is_decoded(self):
        Path("sphere.obj").write_text(make_sphere_obj([1, 2, 3], 2))
        for flag in ["-c", "-cc", "-cf"]:
            subprocess.run(["gltfpack", "-i", "sphere.obj", "-o", "packed.glb", flag], check=True, capture_output=True)
            Path("packed.fallback.bin").unlink(missing_ok=True)
            self.assertIn(b"EXT_meshopt_compression", Path("packed.glb").read_bytes())
            self.assert_close(np.linalg.norm(self.bake_positions("packed.glb") - [1, 2, 3], axis=1), 2, 1e-3)

    def test_draco_compression_is_decoded_with_32_bit_indices(self):
        Path("sphere.obj").write_text("\n".join(make_sphere_obj([1, 2, 3], 2, 190).splitlines()[:-2]))  # Only quads.
        subprocess.run(["draco_encoder", "-i", "sphere.obj", "-o", "sphere.drc", "-qp", "20", "-cl", "3"],
                       check=True, capture_output=True)
        builder, vertex_count = GltfBuilder(), 2 * 190 * 190
        builder.add("nodes", mesh=builder.add("meshes", primitives=[{
            "attributes": {"POSITION": builder.add("accessors", componentType=5126, type="VEC3", count=vertex_count)},
            "extensions": {"KHR_draco_mesh_compression": {
                "bufferView": builder.add_view(Path("sphere.drc").read_bytes()), "attributes": {"POSITION": 0}}}}]))
        positions = self.bake_positions(builder.write(required=["KHR_draco_mesh_compression"]))
        self.assertGreaterEqual(len(positions), vertex_count)
        self.assert_close(np.linalg.norm(positions - [1, 2, 3], axis=1), 2, 1e-4)

    def test_invalid_documents_name_the_fault(self):
        for list_name, key, value, message in [("accessors", "count", 1000, "exceeds its buffer view"),
                                               ("accessors", "componentType", 5126, "exceeds its buffer view"),
                                               ("bufferViews", "byteOffset", 99, "exceeds buffer"),
                                               ("buffers", "byteLength", 99, "truncated"),
                                               ("buffers", "uri", "gone.bin", "gone.bin"),
                                               ("nodes", "children", [0], "cycle"),
                                               ("nodes", "mesh", 7, "index 7 is out of range for `meshes`")]:
            builder = GltfBuilder()
            builder.add("nodes", mesh=builder.add_quad())
            builder.json[list_name][0][key] = value
            self.run_tool("sdf", builder.write(), "-o", "out.ktx2", expected_status=1, expected_stderr=message)

    def test_required_extension_is_refused_only_where_it_can_change_the_bake(self):
        builder = GltfBuilder()
        builder.add("nodes", mesh=builder.add_quad({"extensions": {"ACME_paint": {}}}))
        builder.add("cameras", type="perspective", extensions={"ACME_lens": {}})
        self.run_tool("prt", builder.write(required=["ACME_lens"]), "-o", "out.glb",
                      expected_stderr="ACME_paint is not read")
        path = builder.write(required=["ACME_paint"])
        self.run_tool("prt", path, "-o", "out.glb", expected_status=1, expected_stderr="needs ACME_paint")
        self.assertNotIn("ACME", self.run_tool("sdf", path, "--size", 8, "-o", "out.ktx2").stderr)
        self.run_tool("sdf", builder.write(required=["ACME_units"]), "-o", "out.ktx2",
                      expected_status=1, expected_stderr="needs ACME_units")

    def test_info_describes_a_source_scene(self):
        builder = build_animated_scene()
        builder.json["extensions"]["KHR_lights_punctual"]["lights"][0].update(intensity=4, color=[1, 0.5, 0])
        builder.json["materials"][0]["extensions"]["ACME_paint"] = {}
        info = self.read_info(builder.write())
        self.assertEqual([info["kind"], info["triangles"], info["instances"]], ["scene", 10, 5])
        self.assert_close(info["bounds"], [[-2.48, 0, -1.24], [7, 1, 10.5]], 1e-5)
        self.assertEqual(info["nodes"], [node["name"] for node in builder.json["nodes"]])
        self.assertEqual(info["materials"], [{"name": "coat", "color": [1, 1, 1]}])
        self.assertEqual(info["lights"], [{"type": "point", "intensity": [4, 2, 0], "position": [0, 0, 0]}])
        self.assertRegex(json.dumps(info["ignored"]), "ACME_paint.*animations")
        self.assertIn("triangles: 10\n", self.run_tool("info", "scene.gltf").stdout)


class GltfMaterialTest(ToolTestCase):
    def setUp(self):
        super().setUp()
        self.builder = GltfBuilder()
        write_image("paint.png", QUADRANT_TEXTURE, "uint8")

    def measure_radiance(self, material, x=0.0, z=0.0, environment="1,1,1", **attributes):
        """Returns the radiance that leaves the quad at (x, z): albedo + transmittance + emission, in a white sky."""
        self.builder.json["nodes"] = [{"mesh": self.builder.add_quad(material, **attributes)}]
        self.run_tool("probes", self.builder.write(), "--env", environment, "--grid", "1,1,1", "-o", "probe.json",
                      f"--bounds={x - 1e-3},1e-3,{z - 1e-3},{x + 1e-3},3e-3,{z + 1e-3}")
        return self.run_eval("probe.json", queries=[[x, 2e-3, z, 0, -1, 0]])[0]

    def test_texture_transform_scales_then_rotates_then_offsets(self):
        texture = self.builder.add_texture("paint.png")
        # (u, v) is (0.25, 0.75) at the sample point, which is blue.
        for transform, expected in [({}, BLUE), ({"scale": [3, 1 / 3]}, GREEN), ({"offset": [0, -0.5]}, RED),
                                    ({"rotation": np.pi / 2, "scale": [3, 1]}, GREEN),
                                    ({"rotation": -np.pi / 2}, RED)]:
            material = make_material(texture={"index": texture, "extensions": {"KHR_texture_transform": transform}})
            self.assert_close(self.measure_radiance(material, -0.5, 0.5), expected, 0.015)

    def test_any_uv_set_is_read_in_any_component_type(self):
        uvs = self.builder.add_accessor([[49152, 16384]] * 4, "u2", normalized=True)
        material = make_material(texture={"index": self.builder.add_texture("paint.png"), "texCoord": 2})
        self.assert_close(self.measure_radiance(material, TEXCOORD_1=self.builder.add_accessor(QUAD_UVS),
                                                TEXCOORD_2=uvs), GREEN, 0.015)

    def test_sampler_selects_the_filter_and_the_wrap_mode(self):
        write_image("pair.png", [[RED, GREEN]], "uint8")
        for sampler, u, expected in [({}, 0.375, [0.75, 0.25, 0]), ({"magFilter": 9728}, 0.375, RED),
                                     ({}, 1.25, RED), ({"wrapS": 33071}, 2.25, GREEN), ({"wrapS": 33648}, 1.75, RED)]:
            texture = self.builder.add_texture("pair.png", sampler=self.builder.add("samplers", **sampler))
            self.assert_close(self.measure_radiance(make_material(texture={"index": texture}),
                                                    TEXCOORD_0=self.builder.add_accessor([[u, 0.5]] * 4)),
                              expected, 0.015)

    def test_large_texture_is_reduced_in_linear_light(self):
        write_image("stripes.png", np.tile([[[1, 0.5, 0], [0, 0.5, 0]]], (4, 1024, 1)), "uint8")
        material = make_material(texture={"index": self.builder.add_texture("stripes.png")})
        self.assert_close(self.measure_radiance(material), [0.5, srgb_to_linear(128 / 255), 0], 0.015)

    def test_vertex_alpha_applies_unless_the_material_is_opaque(self):
        colors = self.builder.add_accessor([[0, 0, 0, 0.25]] * 4)
        for mode, expected in [("OPAQUE", 0), ("BLEND", 0.75), ("MASK", 1)]:
            self.assert_close(self.measure_radiance(make_material(alphaMode=mode), COLOR_0=colors), expected, 0.015)

    def test_transmission_follows_its_texture_and_metals_do_not_transmit(self):
        write_image("below.exr", np.repeat([0, 1], 64 * 32).reshape(64, 64, 1).repeat(2, 1).repeat(3, 2))
        texture = {"index": self.builder.add_texture("paint.png")}
        for metalness, extra, x, expected in [(0, {}, 0, 0.8), (0.5, {}, 0, 0.4), (1, {}, 0, 0),
                                              (0, {"transmissionTexture": texture}, -0.5, 0.8),
                                              (0, {"transmissionTexture": texture}, 0.5, 0)]:
            material = make_material(metalness=metalness,
                                     extensions={"KHR_materials_transmission": {"transmissionFactor": 0.8, **extra}})
            self.assert_close(self.measure_radiance(material, x, -0.5, "below.exr"), expected, 0.02)

    def test_specular_glossiness_gives_the_base_color(self):
        texture, gold = {"index": self.builder.add_texture("paint.png")}, [0.9, 0.6, 0.2]
        for extension, expected in [({"diffuseFactor": [*gold, 1], "specularFactor": [0.04] * 3}, gold),
                                    ({"diffuseFactor": [0, 0, 0, 1], "specularFactor": gold}, gold),
                                    ({"diffuseTexture": texture, "specularFactor": [0.04] * 3}, GREEN),
                                    ({"diffuseFactor": [0, 0, 0, 1], "specularGlossinessTexture": texture}, GREEN)]:
            material = {"extensions": {"KHR_materials_pbrSpecularGlossiness": extension}}
            self.assert_close(self.measure_radiance(material, 0.5, -0.5), expected, 0.015)

    def test_emission_has_its_strength_unless_the_material_is_unlit(self):
        for extensions, expected in [({}, [4, 2, 0]), ({"KHR_materials_unlit": {}}, [0, 0, 0])]:
            material = make_material(emissiveFactor=[1, 0.5, 0], extensions={
                "KHR_materials_emissive_strength": {"emissiveStrength": 4}, **extensions})
            self.assert_close(self.measure_radiance(material, environment="0,0,0"), expected, 0.06)

    def test_webp_source_takes_precedence_over_the_fallback(self):
        image = self.builder.add("images", uri=write_image("blue.webp", np.tile(BLUE, (8, 8, 1)), "uint8"))
        texture = self.builder.add_texture("paint.png", extensions={"EXT_texture_webp": {"source": image}})
        self.assert_close(self.measure_radiance(make_material(texture={"index": texture}), 0.5, -0.5), BLUE, 0.02)

    def test_undecodable_basis_texture_is_never_silently_white(self):
        Path("paint.ktx2").write_bytes(b"\xabKTX 20\xbb\r\n\x1a\n" + struct.pack("<9I", 0, 1, 4, 4, 0, 0, 1, 1, 1))
        texture = self.builder.add("textures", extensions={
            "KHR_texture_basisu": {"source": self.builder.add("images", uri="paint.ktx2")}})
        self.builder.add("nodes", mesh=self.builder.add_quad(make_material(texture={"index": texture})))
        path = self.builder.write(required=["KHR_texture_basisu"])
        self.run_tool("sdf", path, "--size", 8, "-o", "out.ktx2")
        self.run_tool("prt", path, "-o", "out.glb", expected_status=1, expected_stderr="paint.ktx2")
        self.assertIn("paint.ktx2", self.read_info(path)["ignored"][0])

    def test_only_sampled_textures_are_read(self):
        material = make_material(normalTexture={"index": self.builder.add_texture("paint.png")})
        self.measure_radiance(material)
        self.run_tool("probes", "scene.gltf", "--env", "1,1,1", "--grid", "1,1,1", "-o", "out.json",
                      "--depfile", "out.d")
        self.assertNotIn("paint.png", Path("out.d").read_text())
