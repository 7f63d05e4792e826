"""Builds glTF test scenes, and evaluates them independently of the tools."""
import base64
import json
from pathlib import Path

import numpy as np

COMPONENT_TYPES = {"i1": 5120, "u1": 5121, "i2": 5122, "u2": 5123, "u4": 5125, "f4": 5126}
TYPE_NAMES = {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}
QUAD_POSITIONS = np.array([[-1, 0, 1], [1, 0, 1], [1, 0, -1], [-1, 0, -1]])
QUAD_UVS = (QUAD_POSITIONS[:, ::2] + 1) / 2
QUAD_INDICES = [0, 1, 2, 0, 2, 3]


class GltfBuilder:
    """Writes a .gltf file in which every buffer view has a buffer of its own, as a data URI."""

    def __init__(self):
        self.json = {"asset": {"version": "2.0"}}

    def add(self, list_name, **item):
        self.json.setdefault(list_name, []).append(item)
        return len(self.json[list_name]) - 1

    def add_view(self, data, **properties):
        buffer = self.add("buffers", byteLength=len(data),
                          uri="data:application/octet-stream;base64," + base64.b64encode(data).decode())
        return self.add("bufferViews", buffer=buffer, byteLength=len(data), **properties)

    def add_accessor(self, values, dtype="f4", **properties):
        array = np.array(values, dtype).reshape(len(values), -1)
        return self.add("accessors", bufferView=self.add_view(array.tobytes()), componentType=COMPONENT_TYPES[dtype],
                        count=len(array), type=TYPE_NAMES[array.shape[1]], min=array.min(0).tolist(),
                        max=array.max(0).tolist(), **properties)

    def add_texture(self, path, **properties):
        return self.add("textures", source=self.add("images", uri=str(path)), **properties)

    def add_quad(self, material=None, targets=None, **attributes):
        """Adds a mesh that spans [-1, 1] in x and z and faces +y, with u along +x and v along +z."""
        primitive = {"indices": self.add_accessor(QUAD_INDICES, "u2"), "attributes": {
            "POSITION": self.add_accessor(QUAD_POSITIONS), "NORMAL": self.add_accessor([[0, 1, 0]] * 4),
            "TEXCOORD_0": self.add_accessor(QUAD_UVS), **attributes}}
        if material is not None:
            primitive["material"] = self.add("materials", **material)
        return self.add("meshes", primitives=[{**primitive, **({"targets": targets} if targets else {})}])

    def write(self, path="scene.gltf", required=()):
        def list_extensions(item):
            if isinstance(item, dict):
                yield from item.get("extensions", ())
            for child in item.values() if isinstance(item, dict) else item if isinstance(item, list) else ():
                yield from list_extensions(child)

        nodes = self.json["nodes"]
        children = {child for node in nodes for child in node.get("children", [])}
        self.json.setdefault("scenes", [{"nodes": sorted(set(range(len(nodes))) - children)}])
        for key, names in [("extensionsUsed", {*list_extensions(self.json), *required}),
                           ("extensionsRequired", required)]:
            self.json.pop(key, None)
            self.json.update({key: sorted(names)} if names else {})
        Path(path).write_text(json.dumps(self.json))
        return path


def build_animated_scene():
    """Returns a builder with a hierarchy, a shared and a mirrored mesh, GPU instances, a skin and a morph target."""
    builder = GltfBuilder()
    builder.json["asset"]["copyright"] = "\xa9 the author"
    builder.json["extensions"] = {"KHR_lights_punctual": {"lights": [{"type": "point", "intensity": 0}]}}
    shared = builder.add_quad({"name": "coat", "extensions": {"KHR_materials_clearcoat": {"clearcoatFactor": 1}}},
                              TANGENT=builder.add_accessor([[1, 0, 0, -1]] * 4),
                              COLOR_0=builder.add_accessor([[255, 128, 64, 255]] * 4, "u1", normalized=True))
    builder.add("nodes", name="house", children=[1, 2], scale=[2, 1, 1], extras={"checksum": "12345678"})
    builder.add("nodes", name="floor", mesh=shared, rotation=[0, 0.6, 0, 0.8])
    builder.add("nodes", name="ceiling", mesh=shared, translation=[1, 1, 0], scale=[1, -1, 1])
    builder.add("nodes", name="tiles", mesh=builder.add_quad(), extensions={"EXT_mesh_gpu_instancing": {
        "attributes": {"TRANSLATION": builder.add_accessor([[5, 0, 0], [6, 0.5, 0]])}}})
    weights = [[1, 0, 0, 0], [0, 1, 0, 0], [0, 1, 0, 0], [1, 0, 0, 0]]
    cloth = builder.add_quad(targets=[{"POSITION": builder.add_accessor(QUAD_POSITIONS * [0, 0, 1])}],
                             JOINTS_0=builder.add_accessor(np.multiply(weights, [0, 1, 0, 0]), "u1"),
                             WEIGHTS_0=builder.add_accessor(weights))
    builder.add("nodes", name="cloth", mesh=cloth, weights=[0.5], skin=builder.add("skins", joints=[5, 6]))
    builder.add("nodes", name="hip", translation=[0, 0, 9], children=[6])
    builder.add("nodes", name="knee", translation=[2, 0, 0])
    camera = builder.add("cameras", type="perspective", perspective={"yfov": 1, "znear": 0.1})
    builder.add("nodes", name="view", camera=camera, extensions={"KHR_lights_punctual": {"light": 0}})
    builder.add("animations", channels=[{"sampler": 0, "target": {"node": 1, "path": "translation"}}],
                samplers=[{"input": builder.add_accessor([0, 1]), "output": builder.add_accessor(np.eye(3)[:2])}])
    return builder


def compute_world_matrices(document):
    """Returns the 4 x 4 world matrix of each node."""
    def compute_local_matrix(node):
        if "matrix" in node:
            return np.reshape(node["matrix"], (4, 4)).T
        *axis, w = node.get("rotation", [0, 0, 0, 1])
        cross, matrix = np.cross(np.eye(3), axis), np.eye(4)
        matrix[:3, :3] = (np.eye(3) + 2 * w * cross + 2 * cross @ cross) * node.get("scale", 1)
        matrix[:3, 3] = node.get("translation", 0)
        return matrix

    def compute_world_matrix(index):
        parent_matrix = compute_world_matrix(parents[index]) if index in parents else np.eye(4)
        return parent_matrix @ compute_local_matrix(nodes[index])

    nodes = document["nodes"]
    parents = {child: index for index, node in enumerate(nodes) for child in node.get("children", [])}
    return [compute_world_matrix(index) for index in range(len(nodes))]
