"""A GLB that is baked from glTF is the input plus the bake."""
from pathlib import Path

import numpy as np

from gltf_builder import QUAD_POSITIONS, GltfBuilder, build_animated_scene, compute_world_matrices
from support import GlbReader, ToolTestCase, write_image


class WriteBackTest(ToolTestCase):
    def bake(self, builder, *arguments, tool="prt"):
        self.run_tool(tool, builder.write(), *arguments, "-o", "out.glb")
        return GlbReader("out.glb")

    def test_input_survives_with_its_indices(self):
        builder = build_animated_scene()
        builder.json["nodes"][0]["extensions"] = {"ACME_tags": {"accessor": 3}}
        for tool, flags in [("prt", ()), ("prt", ("--glossy",)), ("wavelet", ("--size", 16))]:
            glb, source = self.bake(builder, *flags, "--max-edge", 100, tool=tool), builder.json
            for key in ["asset", "scenes", "materials", "cameras", "animations", "skins"]:
                self.assertEqual(glb.json[key], source[key], key)
            self.assertEqual(glb.json["extensions"]["KHR_lights_punctual"], source["extensions"]["KHR_lights_punctual"])
            self.assertEqual(glb.json["accessors"][:len(source["accessors"])], source["accessors"])
            changed_nodes = [index for index, node in enumerate(source["nodes"]) if glb.json["nodes"][index] != node]
            self.assertEqual(changed_nodes, [2, 3], "only the second user of a mesh and the GPU instances change")
            self.assertEqual(len(glb.json["meshes"]), 5)
            for primitive, original in zip(glb.primitives, (mesh["primitives"][0] for mesh in source["meshes"])):
                self.assertLessEqual(original["attributes"].items(), primitive["attributes"].items())
                self.assertEqual(primitive["indices"], original["indices"])
            self.assertEqual(glb.metadata["version"], 2)

    def test_documented_layout_reproduces_bake_eval(self):
        builder = build_animated_scene()
        builder.add("nodes", mesh=builder.add("meshes", primitives=[{"attributes": {
            "POSITION": builder.add_accessor(QUAD_POSITIONS[[0, 1, 2, 0, 2, 3]] + [0, -1, 0]),
            "NORMAL": builder.add_accessor([[0, 1, 0]] * 6)}}]))
        light = self.bake_sh(self.write_linear_environment())
        for flags in [("--max-edge", 100), ("--max-edge", 0.7), ("--up", "z", "--scale", 3), ("--normals", "flip")]:
            glb = self.bake(builder, "--exclude", "cloth", *flags)
            vertices, matrices = self.run_eval("out.glb", "--env", "sky.json"), compute_world_matrices(glb.json)
            visited_rows = set()
            for node, matrix in zip(glb.json["nodes"], matrices):
                if "mesh" not in node or node.get("name") == "cloth":
                    continue
                primitive = glb.primitives[node["mesh"]]
                extension, attributes = primitive["extensions"]["BAKE_transport"], primitive["attributes"]
                rows = extension["first_vertex"] + (glb.read_accessor(extension["rows"])[:, 0] if "rows" in extension
                                                    else np.arange(extension["vertex_count"]))
                positions = glb.read_accessor(attributes["POSITION"]) @ matrix[:3, :3].T + matrix[:3, 3]
                transfer = glb.read_accessor(extension["transfer"]).reshape(len(rows), 9, 3)
                self.assert_close(positions, vertices[rows, :3], 1e-5)
                self.assert_close(np.maximum((transfer * light).sum(1), 0), vertices[rows, 6:], 1e-4)
                corners = glb.read_accessor(attributes["POSITION"])[
                    glb.read_accessor(primitive["indices"])[:3, 0] if "indices" in primitive else [0, 1, 2]]
                expected_normal = [0, -1 if "flip" in flags else 1, 0]
                self.assert_close(glb.read_accessor(attributes["NORMAL"]), expected_normal, 1e-6)
                self.assertGreater(np.cross(*(corners[1:] - corners[0])) @ expected_normal, 0)
                visited_rows.update(rows)
            self.assertEqual(visited_rows, set(range(len(vertices))))

    def test_subdivision_interpolates_attributes_skins_and_morph_targets(self):
        glb = self.bake(build_animated_scene(), "--max-edge", 0.5)
        self.assert_close(glb.read_accessor(glb.primitives[0]["attributes"]["TANGENT"]), [1, 0, 0, -1], 1e-6)
        cloth = glb.primitives[glb.json["nodes"][4]["mesh"]]
        positions, joints, weights = (glb.read_accessor(cloth["attributes"][name])
                                      for name in ["POSITION", "JOINTS_0", "WEIGHTS_0"])
        self.assertGreater(len(positions), 50)
        self.assert_close(positions[:4], QUAD_POSITIONS, 0)
        self.assert_close((weights * (joints == 1)).sum(1), (positions[:, 0] + 1) / 2, 1e-6)
        self.assert_close(weights.sum(1), 1, 1e-6)
        self.assert_close(glb.read_accessor(cloth["targets"][0]["POSITION"]), positions * [0, 0, 1], 1e-6)

    def test_subdivided_skin_keeps_its_shape_in_the_default_pose(self):
        builder = build_animated_scene()
        builder.json["nodes"][6]["rotation"] = [0, 0, 0.6, 0.8]
        self.bake(builder, "--only", "cloth", "--max-edge", 0.5)
        positions = self.run_eval("out.glb", "--env", "1,1,1")[:, :3]
        self.assertGreater(len(positions), 50)
        self.assert_close(positions[:, 1], (positions[:, 0] + 1) * 0.96 / 3.28, 1e-5)

    def test_numbers_keep_every_digit(self):
        builder = build_animated_scene()
        builder.json["extras"] = [0.1 + 0.2, np.nextafter(0.5, 1), 2 ** 53 - 1, 1e-300]
        self.assertEqual(self.bake(builder, "--unshadowed").json["extras"], builder.json["extras"])

    def test_only_images_are_embedded_as_images(self):
        builder = build_animated_scene()
        builder.add_texture(write_image("paint.tga", np.ones((2, 2, 3)), "uint8"))
        builder.add_texture("notes.txt")
        Path("notes.txt").write_text("private text")
        glb = self.bake(builder, "--unshadowed")
        self.assertEqual(glb.read_buffer_view(glb.json["images"][0]["bufferView"])[:4], b"\x89PNG")
        self.assertNotIn(b"private text", glb.binary)

    def test_excluded_nodes_lose_their_meshes_and_animations_follow(self):
        builder = build_animated_scene()
        targets = [{"POSITION": builder.add_accessor(QUAD_POSITIONS)}]
        builder.json["nodes"][3]["mesh"] = builder.add_quad(targets=targets)
        builder.json["animations"][0]["channels"] = [{"sampler": 0, "target": {"node": node, "path": "weights"}}
                                                     for node in [3, 4]]
        self.run_tool("prt", builder.write(required=["EXT_mesh_gpu_instancing"]), "--exclude", "cloth",
                      "--exclude", "view", "--unshadowed", "-o", "out.glb")
        document = GlbReader("out.glb").json
        self.assertEqual(document["nodes"][4:8:3], [{"name": "cloth"}, {"name": "view", "camera": 0}])
        self.assertEqual([channel["target"].get("node") for channel in document["animations"][0]["channels"]],
                         [8, None, 9])
        self.assertNotIn("extensionsRequired", document)

    def test_baking_again_replaces_the_earlier_data(self):
        first = self.bake(build_animated_scene(), "--glossy", "--env", "1,1,1", "--max-edge", 100)
        self.run_tool("prt", "out.glb", "--glossy", "--env", "1,1,1", "--max-edge", 100, "-o", "second.glb")
        self.assertEqual(GlbReader("second.glb").json["accessors"], first.json["accessors"])
        self.assertEqual(len(GlbReader("second.glb").binary), len(first.binary))

    def test_subdivision_far_from_the_origin_keeps_every_triangle(self):
        builder = GltfBuilder()
        builder.add("nodes", mesh=builder.add_quad(), translation=[50000, 0, 0])
        self.bake(builder, "--unshadowed", "--max-edge", 0.06)
        self.assertEqual(self.read_info("out.glb")["triangles"], 8192)

    def test_occluders_stay_in_the_file_without_baked_data(self):
        glb = self.bake(build_animated_scene(), "--only", "ceiling")
        baked_meshes = [index for index, primitive in enumerate(glb.primitives) if "extensions" in primitive]
        self.assertEqual(baked_meshes, [glb.json["nodes"][2]["mesh"]])
        self.assertEqual(glb.json["nodes"][1]["mesh"], 0)
        self.assertEqual(self.read_info("out.glb")["parts"], ["ceiling"])

    def test_baked_colors_are_not_albedo_in_a_second_bake(self):
        self.bake(build_animated_scene(), "--env", "0.2,0.5,0.1", "--max-edge", 100)
        expected = self.run_eval("out.glb", "--env", "1,1,1")
        self.run_tool("prt", "out.glb", "--max-edge", 100, "-o", "second.glb")
        actual, second = self.run_eval("second.glb", "--env", "1,1,1"), GlbReader("second.glb")
        self.assert_close(actual, expected, 1e-4)
        self.assertEqual([primitive.get("material") for primitive in second.primitives[:3]], [0, None, None])

    def test_shards_merge_without_the_input(self):
        builder = build_animated_scene()
        for tool in ["prt", "wavelet"]:
            self.bake(builder, "--max-edge", 1, tool=tool)
            for number in [1, 2]:
                self.run_tool(tool, "scene.gltf", "--max-edge", 1, "--shard", f"{number}/2", "-o", f"part{number}")
            Path("scene.gltf").unlink()
            self.run_tool("merge", "part1", "part2", "-o", "merged.glb")
            self.assertEqual(Path("merged.glb").read_bytes(), Path("out.glb").read_bytes())

    def test_primitives_that_share_a_large_accessor_store_only_their_own_vertices(self):
        builder = GltfBuilder()
        attributes = {"POSITION": builder.add_accessor(np.random.default_rng(1).random((600, 3))),
                      "NORMAL": builder.add_accessor([[0, 1, 0]] * 600)}
        builder.add("nodes", mesh=builder.add("meshes", primitives=[
            {"attributes": attributes, "indices": builder.add_accessor(range(first, first + 3), "u2")}
            for first in range(0, 600, 3)]))
        glb = self.bake(builder, "--unshadowed")
        self.assertEqual([len(glb.read_accessor(primitive["attributes"]["_OCCLUSION"]))
                          for primitive in glb.json["meshes"][0]["primitives"]], [3] * 200)
