"""Writes the seeds of the scene fuzz targets into the directories gltf, obj, mtl and ply.

tests/cli must be on PYTHONPATH.
"""
import struct
import subprocess
from pathlib import Path

from gltf_builder import QUAD_POSITIONS, GltfBuilder, build_animated_scene
from support import make_box_obj
from test_scene import TEXTURED_FLOOR_OBJ

for target in ["gltf", "obj", "mtl", "ply"]:
    Path(target).mkdir(exist_ok=True)

build_animated_scene().write("gltf/animated")
builder = GltfBuilder()
texture = {"index": builder.add_texture("data:image/png;base64,AAAA"), "texCoord": 2,
           "extensions": {"KHR_texture_transform": {"rotation": 1}}}
sparse = builder.add_accessor(QUAD_POSITIONS, sparse={
    "count": 1, "indices": {"bufferView": builder.add_view(b"\1"), "componentType": 5121},
    "values": {"bufferView": builder.add_view(bytes(12))}})
builder.add("nodes", mesh=builder.add_quad({"alphaMode": "MASK", "extensions": {
    "KHR_materials_pbrSpecularGlossiness": {"diffuseTexture": texture}}}, POSITION=sparse))
builder.write("gltf/sparse")
Path("obj/box.obj").write_text(make_box_obj([0, 0, 0], [1, 2, 3]))
subprocess.run(["gltfpack", "-i", "obj/box.obj", "-o", "gltf/meshopt.glb", "-cc"], check=True)

Path("obj/concave").write_text(TEXTURED_FLOOR_OBJ + "g a\nv 0,1 0 .2e0 1 0 1\nvn 0 1 0\nf 1//1 2 \\\n-1 3 4 # x\n")
Path("mtl/maps").write_text('newmtl a #1\nKd .5\nKe 1 2 3\nd 1\nTr 0\nmap_Kd -o 1 2 -s 3 -clamp on -mm 0 2 "a b.png"\n'
                            "map_d a.png # x\nnewmtl b\nmap_Ke -bm 1 b.png\nnorm c.png\nPr 1\n")
vertices = "element vertex 3\nproperty float x\nproperty short y\nproperty uchar z\n"
Path("ply/text").write_text(
    f"ply\nformat ascii 1.0\ncomment TextureFile a.png\n{vertices}element face 1\n"
    "property list uchar int vertex_indices\nproperty list uchar float texcoord\nproperty uchar red\n"
    "property int texnumber\nend_header\n0 0 0\n1 0 0\n0 1 0\n3 0 1 2 6 0 0 1 0 0 1 9 0\n")
Path("ply/binary").write_bytes(
    f"ply\nformat binary_big_endian 1.0\n{vertices}element tristrips 1\nproperty list int int vertex_indices\n"
    "end_header\n".encode() + struct.pack(">fhBfhBfhB5i", 0, 0, 0, 1, 0, 0, 0, 1, 0, 4, 0, 1, 2, -1))
