"""Reading OBJ, PLY, FBX and Collada as exporters write them."""
import struct
from pathlib import Path

import numpy as np

from gltf_builder import GltfBuilder
from support import FLOOR_OBJ, GlbReader, ToolTestCase, make_box_obj, srgb_to_linear, write_image
from test_scene import QUADRANT_TEXTURE, TEXTURED_FLOOR_OBJ

RED, GREEN, BLUE = np.eye(3)
TRIANGLE = np.array([[0, 0, 0], [1, 0, 0], [0, 2, 3]])
COLLADA_TEMPLATE = """<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="{unit}"/><up_axis>{up_axis}</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
<source id="p"><float_array id="a" count="9">0 0 0 1 0 0 0 2 3</float_array><technique_common>
<accessor source="#a" count="3" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
<param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#p"/></vertices>
<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="s"><node id="n"><instance_geometry url="#g"/></node></visual_scene>
</library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>"""
# The bind shape matrix adds 7 to z, and the armature is at x = 5.
COLLADA_SKIN = """<library_controllers><controller id="c"><skin source="#g">
<bind_shape_matrix>1 0 0 0 0 1 0 0 0 0 1 7 0 0 0 1</bind_shape_matrix>
<source id="j"><Name_array id="ja" count="1">bone</Name_array><technique_common>
<accessor source="#ja" count="1"><param name="JOINT" type="name"/></accessor></technique_common></source>
<source id="m"><float_array id="ma" count="16">1 0 0 -5 0 1 0 0 0 0 1 0 0 0 0 1</float_array><technique_common>
<accessor source="#ma" count="1" stride="16"><param name="TRANSFORM" type="float4x4"/></accessor>
</technique_common></source>
<source id="w"><float_array id="wa" count="1">1</float_array><technique_common>
<accessor source="#wa" count="1"><param name="WEIGHT" type="float"/></accessor></technique_common></source>
<joints><input semantic="JOINT" source="#j"/><input semantic="INV_BIND_MATRIX" source="#m"/></joints>
<vertex_weights count="3"><input semantic="JOINT" source="#j" offset="0"/>
<input semantic="WEIGHT" source="#w" offset="1"/><vcount>1 1 1</vcount><v>0 0 0 0 0 0</v></vertex_weights>
</skin></controller></library_controllers>
<library_visual_scenes><visual_scene id="s"><node id="armature"><translate>5 0 0</translate>
<node id="bone" sid="bone" type="JOINT"/><node id="n"><instance_controller url="#c"/></node></node></visual_scene>
</library_visual_scenes><scene><instance_visual_scene url="#s"/></scene></COLLADA>"""


def encode_fbx_record(record, offset):
    """Encodes (name, values, *children) as a binary FBX 7.4 record that starts at `offset`."""
    def encode_value(value):
        if isinstance(value, np.ndarray):
            return (b"d" if value.dtype == "f8" else b"i") + struct.pack("<3I", value.size, 0, value.nbytes) \
                + value.tobytes()
        if isinstance(value, str):
            return b"S" + struct.pack("<I", len(value)) + value.encode()
        return b"D" + struct.pack("<d", value) if isinstance(value, float) else \
            b"L" + struct.pack("<q", value) if value > 9999 else b"I" + struct.pack("<i", value)

    name, values, *children = record
    properties = b"".join(map(encode_value, values))
    body = name.encode() + properties
    for child in children:
        body += encode_fbx_record(child, offset + 13 + len(body))
    body += bytes(13 if children else 0)
    return struct.pack("<3IB", offset + 13 + len(body), len(values), len(properties), len(name)) + body


def write_fbx(positions, settings=(), creator="Blender", material=(), texture=(), texture_slot="DiffuseColor"):
    """Writes one polygon with the UVs of a unit square. The other arguments list (name, type, *values)."""
    def make_properties(rows):
        return "Properties70", [], *[("P", [name, kind, "", "A", *values]) for name, kind, *values in rows]

    indices = np.arange(len(positions), dtype="i4")
    uvs = np.array([[0, 0], [1, 0], [1, 1], [0, 1]], "f8")[indices]
    indices[-1] = ~indices[-1]
    records = [
        ("FBXHeaderExtension", [], ("FBXVersion", [7400]), ("Creator", [creator])),
        ("GlobalSettings", [], make_properties([("OriginalUpAxis", "int", -1), *settings])),
        ("Objects", [],
         ("Geometry", [10001, "mesh\0\1Geometry", "Mesh"], ("Vertices", [np.array(positions, "f8")]),
          ("PolygonVertexIndex", [indices]),
          ("LayerElementUV", [0], ("MappingInformationType", ["ByPolygonVertex"]),
           ("ReferenceInformationType", ["Direct"]), ("UV", [uvs])),
          ("LayerElementMaterial", [0], ("MappingInformationType", ["AllSame"]),
           ("ReferenceInformationType", ["IndexToDirect"]), ("Materials", [np.zeros(1, "i4")])),
          ("Layer", [0], *[("LayerElement", [], ("Type", [name]), ("TypedIndex", [0]))
                           for name in ["LayerElementUV", "LayerElementMaterial"]])),
         ("Model", [10002, "node\0\1Model", "Mesh"], make_properties([("Visibility", "Visibility", 1.0)])),
         ("Material", [10003, "paint\0\1Material", ""], ("ShadingModel", ["Phong"]),
          make_properties([("Opacity", "double", 1.0), *material])),
         ("Texture", [10004, "map\0\1Texture", ""], ("RelativeFilename", ["paint.png"]),
          make_properties([("UseMaterial", "bool", 1), *texture]))),
        ("Connections", [], ("C", ["OO", 10002, 10000]), ("C", ["OO", 10001, 10002]), ("C", ["OO", 10003, 10002]),
         ("C", ["OP", 10004, 10003, texture_slot]))]
    data = b"Kaydara FBX Binary  \0\x1a\0" + struct.pack("<I", 7400)
    for record in records:
        data += encode_fbx_record(record, len(data))
    root_id = b"L" + struct.pack("<q", 10000)
    Path("scene.fbx").write_bytes(data.replace(root_id, b"L" + bytes(8)) + bytes(200))
    return "scene.fbx"


class MeshFormatTest(ToolTestCase):
    def setUp(self):
        super().setUp()
        write_image("paint.png", QUADRANT_TEXTURE, "uint8")

    def bake_positions(self, *arguments, **options):
        self.run_tool("prt", *arguments, "--unshadowed", "-o", "out.glb", **options)
        return self.run_eval("out.glb", "--env", "1,1,1")[:, :3]

    def measure_radiance(self, path):
        """Returns albedo + emission at (-0.5, 0, -0.5), where the texture is red."""
        self.run_tool("probes", path, "--env", "1,1,1", "--grid", "1,1,1", "-o", "probe.json",
                      "--bounds=-0.501,0.001,-0.501,-0.499,0.003,-0.499")
        return self.run_eval("probe.json", queries=[[-0.5, 0.002, -0.5, 0, -1, 0]])[0]

    def test_mtl_statements_as_exporters_write_them(self):
        Path("floor.obj").write_text(TEXTURED_FLOOR_OBJ)
        for statements, expected in [
                ("Kd 0 0 0\nmap_Kd paint.png", RED), ("Kd 0.5\nmap_Kd paint.png ", RED / 2), ("\tKd .25", 0.25),
                ("Kd 0.5 0.25 0 # brown", [0.5, 0.25, 0]), ("map_Kd -o 0.5 0 0 paint.png # moved", GREEN),
                ("map_Kd -s 1 0.3 -bm 2 -blendu on paint.png", BLUE), ("map_Kd -mm 0 0.5 paint.png", RED / 2),
                ("map_Kd -clamp on -o -0.5 paint.png", RED), ("map_Kd -clamp off -o -0.5 paint.png", GREEN),
                ("Kd 0 0 0\nmap_Ke paint.png", RED), ("Kd 0\nKe 0 0 0\nmap_Ke paint.png", RED),
                ("Kd 0.5\nmap_Kd -o 0.5 paint.png\nmap_d -o 0.5 paint.png", GREEN / 2),
                ("Kd 0\nd 0.25", 0.75), ("Kd 0\nTr 0.25", 0.25), ("Kd 0\nd 1\nTr 1", 0)]:
            with self.subTest(statements):
                Path("floor.mtl").write_text(f"  newmtl paint # the floor\n{statements}\n")
                self.assert_close(self.measure_radiance("floor.obj"), expected, 0.015)

    def test_several_material_libraries_and_undefined_materials(self):
        Path("maps").mkdir()
        write_image("maps/paint.png", np.tile(BLUE, (2, 2, 1)), "uint8")
        Path("a.mtl").write_text("newmtl Material #1\nKd 0 1 0\nnewmtl Material #2\nKd 0.5\n")
        Path("maps/b.mtl").write_text("newmtl mapped\nmap_Kd paint.png\n")
        for name, expected in [("Material #1", GREEN), ("Material #2", 0.5), ("mapped", BLUE), ("typo", 0.8)]:
            Path("floor.obj").write_text(f"mtllib a.mtl maps/b.mtl\nusemtl {name}\n" + FLOOR_OBJ)
            self.assert_close(self.measure_radiance("floor.obj"), expected, 0.015)
        self.bake_positions("floor.obj", expected_stderr="'typo' is not defined")

    def test_obj_syntax_variants(self):
        for text in ["v 0 0 0\rv 1 0 0\rv 0 2 3\rf 1 2 3 # face\r", "v 0 0 0 1\n\tv +1. -0 .0\nv 0 \\\n.2e1 30E-1\n"
                     "# C:\\models\\\nf 1//1 2//1 3//1\n", "f 1 2 3\nv 0 0 0\nv 1 0 0\nv 0 2 3"]:
            Path("a.obj").write_bytes(text.encode())
            self.assert_close(self.bake_positions("a.obj"), TRIANGLE, 0)
        for text, message in [("v 0 0 0\nv 1,2,3\n", "line 2"), ("v 0 0 0\nf 1 1 4\n", "out of range")]:
            Path("a.obj").write_text(text)
            self.run_tool("prt", "a.obj", "-o", "out.glb", expected_status=1, expected_stderr=message)

    def test_obj_groups_are_children_of_their_object(self):
        Path("a.obj").write_text("v 0 0 0\nv 1 0 0\nv 0 2 3\no car\ng door\nf 1 2 3\ng roof\nf 1 2 3\ng door\nf 1 3 2\n"
                                 "o road\nf 1 2 3\n")
        self.bake_positions("a.obj", "--only", "car")
        self.assertEqual(self.read_info("out.glb")["parts"], ["door", "roof"])

    def test_concave_polygons_keep_their_area_from_every_first_corner(self):
        comb = [(0, 0), (5, 0), (5, 3), (4, 3), (4, 1), (3, 1), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)]
        frame = [(0, 0), (4, 0), (4, 4), (0, 4), (0, 0), (1, 1), (1, 3), (3, 3), (3, 1), (1, 1)]
        for outline, expected_area in [(comb, 11), (frame, 12), ([(0, 0), (2, 1), (4, 0), (2, 3)], 4)]:
            indices = np.arange(1, len(outline) + 1)
            Path("a.obj").write_text("".join(f"v {x} 0 {-y}\n" for x, y in outline) + "".join(
                f"o {first}\nf {' '.join(map(str, np.roll(indices, first)))}\n" for first in indices))
            self.bake_positions("a.obj")
            glb = GlbReader("out.glb")
            for primitive in glb.primitives:
                positions = glb.read_accessor(primitive["attributes"]["POSITION"])
                a, b, c = positions[glb.read_accessor(primitive["indices"]).reshape(-1, 3).T]
                areas = np.cross(b - a, c - a)[:, 1] / 2
                self.assertEqual((areas.sum(), areas.min() > 0), (expected_area, True))

    def test_binary_ply_with_any_first_byte_and_line_ending(self):
        for byte_order, format_name, first_byte, newline in [("<", "little", 10, "\n"), ("<", "little", 13, "\n"),
                                                             ("<", "little", 10, "\r\n"), ("<", "little", 10, "\r"),
                                                             (">", "big", 32, "\n")]:
            header = (f"ply\nformat binary_{format_name}_endian 1.0\nelement vertex 3\nproperty uchar flags\n"
                      "property double x\nproperty float y\nproperty short z\n"
                      "element face 1\nproperty list uchar int vertex_index\nend_header\n")
            Path("a.ply").write_bytes(header.replace("\n", newline).encode() + b"".join(
                struct.pack(byte_order + "Bdfh", first_byte, *-point) for point in TRIANGLE)
                + struct.pack(byte_order + "B3i", 3, 2, 0, 1))
            self.assert_close(self.bake_positions("a.ply"), -TRIANGLE, 0)

    def test_stray_character_in_a_ply_header_is_named(self):
        Path("a.ply").write_text("ply\nformat ascii 1.0\nelement\xa0vertex 0\nend_header\n", encoding="utf-8")
        self.run_tool("info", "a.ply", expected_status=1, expected_stderr="line 3 of its PLY header")

    def test_ply_vertex_colors_take_precedence_over_face_colors(self):
        colors = "".join(f"property uchar {name}\n" for name in ["red", "green", "blue"])
        Path("a.ply").write_text("ply\nformat ascii 1.0\ncomment C:\\scans\\\nelement vertex 3\nproperty float x\n"
                                 f"property float y\nproperty float z\n{colors}element face 1\n"
                                 f"property list uchar int vertex_indices\n{colors}end_header\n"
                                 "0 0 0 255 0 0\n1 0 0 255 0 0\n0 1 0 255 0 0\n3 0 1 2 255 255 255\n")
        self.bake_positions("a.ply")
        self.assert_close(GlbReader("out.glb").read_attribute("COLOR_0"), RED, 1e-6)

    def test_collada_skins_follow_their_exporter(self):
        text = COLLADA_TEMPLATE.format(unit=1, up_axis="Y_UP")
        text = text[:text.index("<library_visual_scenes>")] + COLLADA_SKIN
        for tool, expected_x in [("Maya", 0), ("Blender 2.79.0", 0), ("Blender 3.4.1", 5)]:
            Path("a.dae").write_text(
                text.replace("<asset>", f"<asset><contributor><authoring_tool>{tool}</authoring_tool></contributor>"))
            self.assert_close(self.bake_positions("a.dae"), TRIANGLE + [expected_x, 0, 7], 1e-6)

    def test_ply_face_colors_textures_and_strips(self):
        face_list = "element face 1\nproperty list uchar int vertex_indices\n"
        for header, row, expected in [
                (face_list + "".join(f"property uchar {name}\n" for name in ["red", "green", "blue"]),
                 "4 0 1 2 3 255 128 0", [1, srgb_to_linear(128 / 255), 0]),
                (face_list + "property list uchar float texcoord\ncomment TextureFile paint.png\n",
                 "4 0 1 2 3 8 0 0 1 0 1 1 0 1", RED),
                ("element tristrips 1\nproperty list int int vertex_indices\n", "5 0 1 3 2 -1", 0.8)]:
            Path("a.ply").write_text("ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\n"
                                     f"property float z\n{header}end_header\n-1 0 1\n1 0 1\n1 0 -1\n-1 0 -1\n{row}\n")
            self.assert_close(self.measure_radiance("a.ply"), expected, 0.015)
            self.bake_positions("a.ply")
            self.assert_close(GlbReader("out.glb").read_attribute("NORMAL"), [0, 1, 0], 0)

    def test_distance_fields_keep_their_precision_at_map_coordinates(self):
        corner, size = np.array([431000.37, 12.5, 5400000.21]), np.array([0.8, 0.6, 0.4])
        Path("box.obj").write_text(make_box_obj(corner, corner + size))
        Path("local.obj").write_text(make_box_obj([0, 0, 0], size))
        self.bake_positions("local.obj")
        glb, builder = GlbReader("out.glb"), GltfBuilder()
        builder.add("nodes", translation=corner.tolist(), mesh=builder.add("meshes", primitives=[{
            "attributes": {"POSITION": builder.add_accessor(glb.read_attribute("POSITION"))},
            "indices": builder.add_accessor(glb.read_accessor(glb.primitives[0]["indices"]), "u2")}]))
        for path in ["box.obj", builder.write()]:
            self.run_tool("sdf", path, "-o", "box.ktx2")
            distances = self.run_eval("box.ktx2", queries=corner + [[0.4, 0.3, 0.1], [0.4, 0.3, 0.41]])
            self.assert_close(distances[:, 0], [-0.1, 0.01], 0.002)

    def test_declared_unit_and_up_axis_apply_unless_flags_replace_them(self):
        write_fbx(TRIANGLE, [("UnitScaleFactor", "double", 2.54), ("UpAxis", "int", 2), ("FrontAxis", "int", 1),
                             ("FrontAxisSign", "int", -1)])
        Path("scene.dae").write_text(COLLADA_TEMPLATE.format(unit=0.0254, up_axis="Z_UP"))
        upright = TRIANGLE[:, [0, 2, 1]] * [1, 1, -1]
        for name in ["scene.fbx", "scene.dae"]:
            self.assert_close(self.bake_positions(name), 0.0254 * upright, 1e-7)
            self.assert_close(self.bake_positions(name, "--up", "z", "--scale", 2), 2 * upright, 1e-6)
            self.assert_close(self.bake_positions(name, "--up", "y"), 0.0254 * TRIANGLE, 1e-7)

    def test_fbx_textures_replace_colors_and_follow_the_exporter(self):
        floor = 100 * np.array([[-1, 0, 1], [1, 0, 1], [1, 0, -1], [-1, 0, -1]])
        gray, scaling = [("DiffuseColor", "Color", 0.5, 0.5, 0.5)], [("Scaling", "Vector", 3.0, 1.0, 1.0)]
        emissive = [("DiffuseColor", "Color", 0.0, 0.0, 0.0), ("EmissiveColor", "Color", 0.0, 0.0, 0.0),
                    ("EmissiveFactor", "Number", 2.0)]
        for options, expected in [({"material": gray}, RED), ({"creator": "Maya", "texture": scaling}, GREEN),
                                  ({"texture": scaling}, RED),
                                  ({"material": emissive, "texture_slot": "EmissiveColor"}, 2 * RED)]:
            with self.subTest(options):
                self.assert_close(self.measure_radiance(write_fbx(floor, **options)), expected, 0.03)
