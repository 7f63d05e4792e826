#include "adapter/ply_adapter.h"

#include "adapter/material_builder.h"
#include "adapter/ply_parser.h"
#include "adapter/polygon_mesh.h"
#include "core/status.h"

#include <stdlib.h>
#include <string.h>

/* The properties that are read. The lists come last. */
typedef enum ply_field {
    FIELD_X,
    FIELD_Y,
    FIELD_Z,
    FIELD_NX,
    FIELD_NY,
    FIELD_NZ,
    FIELD_RED,
    FIELD_GREEN,
    FIELD_BLUE,
    FIELD_U,
    FIELD_V,
    FIELD_TEXTURE,
    FIELD_INDICES,
    FIELD_CORNER_UVS,
    FIELD_UNUSED
} ply_field;

typedef struct ply_row {
    bool has_field[FIELD_UNUSED + 1];
    double values[FIELD_UNUSED + 1];
    dynamic_array lists[2]; /* Of double: FIELD_INDICES and FIELD_CORNER_UVS. */
} ply_row;

typedef struct ply_converter {
    ply_parser parser;
    polygon_mesh mesh;
    ply_row row;
    dynamic_array *texture_faces; /* Of polygon_range, for each texture and then for faces without one. */
    bool has_face_colors;         /* And no vertex colors, which take precedence. */
    bool has_corner_uvs;          /* These take precedence over the vertices' UVs. */
} ply_converter;

static ply_field find_field(const ply_property *property) {
    static const char *const names[FIELD_UNUSED][3] = {{"x"},
                                                       {"y"},
                                                       {"z"},
                                                       {"nx", "normal_x"},
                                                       {"ny", "normal_y"},
                                                       {"nz", "normal_z"},
                                                       {"red", "r", "diffuse_red"},
                                                       {"green", "g", "diffuse_green"},
                                                       {"blue", "b", "diffuse_blue"},
                                                       {"u", "s", "texture_u"},
                                                       {"v", "t", "texture_v"},
                                                       {"texnumber"},
                                                       {"vertex_indices", "vertex_index"},
                                                       {"texcoord"}};
    for (ply_field field = 0; field < FIELD_UNUSED; field++)
        for (int i = 0; i < 3 && names[field][i]; i++)
            if (strcmp(property->name, names[field][i]) == 0 &&
                (field >= FIELD_INDICES) == (property->length_type != PLY_NO_TYPE))
                return field;
    return FIELD_UNUSED;
}

static bake_status read_property(ply_converter *converter, const ply_property *property, ply_field field,
                                 bake_error *error) {
    double *value = &converter->row.values[field];
    const bool is_list = property->length_type != PLY_NO_TYPE;
    TRY(read_ply_value(&converter->parser, is_list ? property->length_type : property->type, value, error));
    if (field >= FIELD_RED && field <= FIELD_BLUE && property->type < PLY_FLOAT32)
        *value /= property->type == PLY_UINT16 ? UINT16_MAX : UINT8_MAX;
    if (!is_list) return BAKE_OK;
    dynamic_array *list = field == FIELD_INDICES      ? &converter->row.lists[0]
                          : field == FIELD_CORNER_UVS ? &converter->row.lists[1]
                                                      : nullptr;
    if (list) list->count = 0;
    for (size_t i = 0; (double)i < *value; i++) {
        double item;
        TRY(read_ply_value(&converter->parser, property->type, &item, error));
        if (list && !append_item(list, &item, sizeof item)) return set_memory_error(error);
    }
    return BAKE_OK;
}

static bool add_vertex(ply_converter *converter) {
    const ply_row *row = &converter->row;
    polygon_mesh *mesh = &converter->mesh;
    return append_item(&mesh->exact_positions, row->values + FIELD_X, 3 * sizeof(double)) &&
           (!row->has_field[FIELD_NX] || append_vec3(&mesh->normals, row->values + FIELD_NX)) &&
           (!row->has_field[FIELD_RED] || append_vec3(&mesh->colors, row->values + FIELD_RED)) &&
           (!row->has_field[FIELD_U] || converter->has_corner_uvs || append_uv(&mesh->uvs[0], row->values + FIELD_U));
}

/* Adds the corner at `position` in the row's lists. */
static bool add_corner(ply_converter *converter, size_t position) {
    const ply_row *row = &converter->row;
    polygon_mesh *mesh = &converter->mesh;
    const double index = ((const double *)row->lists[0].items)[position];
    const uint32_t vertex = index >= 0 && index < GLTF_NONE ? (uint32_t)index : GLTF_NONE;
    const bool has_uv = row->has_field[FIELD_CORNER_UVS] && 2 * position + 1 < row->lists[1].count;
    const polygon_corner corner = {vertex,
                                   has_uv                      ? (uint32_t)mesh->uvs[0].count
                                   : converter->has_corner_uvs ? GLTF_NONE
                                                               : vertex,
                                   vertex, converter->has_face_colors ? (uint32_t)mesh->colors.count - 1 : vertex};
    return (!has_uv || append_uv(&mesh->uvs[0], (const double *)row->lists[1].items + 2 * position)) &&
           append_item(&mesh->corners, &corner, sizeof corner);
}

/* -1 separates the strips. */
static bool add_strips(ply_converter *converter) {
    const dynamic_array *indices = &converter->row.lists[0];
    for (size_t i = 0, length = 0; i < indices->count; i++) {
        length = ((const double *)indices->items)[i] < 0 ? 0 : length + 1;
        const size_t is_reversed = length % 2 == 0;
        if (length >= 3 && !(add_corner(converter, i - 2 + is_reversed) && add_corner(converter, i - 1 - is_reversed) &&
                             add_corner(converter, i) && end_polygon(&converter->mesh)))
            return false;
    }
    return true;
}

static bool add_face(ply_converter *converter, bool is_strip) {
    const ply_row *row = &converter->row;
    polygon_mesh *mesh = &converter->mesh;
    polygon_range range = {mesh->polygon_ends.count, 0};
    if (converter->has_face_colors && !append_vec3(&mesh->colors, row->values + FIELD_RED)) return false;
    for (size_t i = 0; !is_strip && i < row->lists[0].count; i++)
        if (!add_corner(converter, i)) return false;
    if (!(is_strip ? add_strips(converter) : end_polygon(mesh))) return false;
    range.count = mesh->polygon_ends.count - range.first;
    const size_t texture_count = converter->parser.texture_paths.count;
    const double texture = row->values[FIELD_TEXTURE];
    dynamic_array *ranges =
        &converter->texture_faces[texture >= 0 && texture < (double)texture_count ? (size_t)texture : texture_count];
    polygon_range *last = ranges->count ? (polygon_range *)ranges->items + ranges->count - 1 : nullptr;
    if (!last || last->first + last->count != range.first) return append_item(ranges, &range, sizeof range);
    last->count += range.count;
    return true;
}

static bool is_face_element(const ply_element *element) {
    return strcmp(element->name, "face") == 0 || strcmp(element->name, "tristrips") == 0;
}

static bake_status read_element(ply_converter *converter, const ply_element *element, const ply_field *fields,
                                bake_error *error) {
    const ply_property *properties = converter->parser.properties.items;
    const size_t first = element->first_property, end = first + element->property_count;
    const bool is_vertex = strcmp(element->name, "vertex") == 0, is_strip = strcmp(element->name, "tristrips") == 0;
    ply_row *row = &converter->row;
    *row = (ply_row){.lists = {row->lists[0], row->lists[1]}};
    for (size_t i = first; i < end; i++) row->has_field[fields[i]] = true;
    const bool is_face = is_face_element(element) && row->has_field[FIELD_INDICES];
    for (size_t index = 0; first < end && index < element->row_count; index++) {
        start_ply_row(&converter->parser);
        for (size_t i = first; i < end; i++) TRY(read_property(converter, &properties[i], fields[i], error));
        if ((is_vertex && !add_vertex(converter)) || (is_face && !add_face(converter, is_strip)))
            return set_memory_error(error);
    }
    return BAKE_OK;
}

static bake_status read_body(ply_converter *converter, bake_error *error) {
    const ply_parser *parser = &converter->parser;
    const ply_element *elements = parser->elements.items;
    ply_field *fields = allocate_array(parser->properties.count, sizeof *fields);
    if (!fields) return set_memory_error(error);
    bool has_vertex_colors = false;
    for (size_t k = 0; k < parser->elements.count; k++)
        for (size_t i = elements[k].first_property; i < elements[k].first_property + elements[k].property_count; i++) {
            fields[i] = find_field((const ply_property *)parser->properties.items + i);
            has_vertex_colors |= strcmp(elements[k].name, "vertex") == 0 && fields[i] == FIELD_RED;
            converter->has_face_colors |= is_face_element(&elements[k]) && fields[i] == FIELD_RED;
            converter->has_corner_uvs |= is_face_element(&elements[k]) && fields[i] == FIELD_CORNER_UVS;
        }
    converter->has_face_colors &= !has_vertex_colors;
    bake_status status = BAKE_OK;
    for (size_t k = 0; status == BAKE_OK && k < parser->elements.count; k++)
        status = read_element(converter, &elements[k], fields, error);
    free(fields);
    return status;
}

static bake_status add_primitives(ply_converter *converter, document_builder *builder, bake_error *error) {
    const dynamic_array *paths = &converter->parser.texture_paths;
    cJSON *primitives = add_mesh(builder, add_node(builder, nullptr, ""));
    converter->mesh.keeps_vertex_order = paths->count <= 1;
    for (size_t i = 0; i <= paths->count; i++) {
        const dynamic_array *ranges = &converter->texture_faces[i];
        if (ranges->count == 0) continue;
        uint32_t material = GLTF_NONE;
        if (i < paths->count && converter->mesh.uvs[0].count) {
            source_material textured = default_source_material;
            textured.color[0] = textured.color[1] = textured.color[2] = 1;
            textured.color_map = create_source_texture(add_image_file(builder, ((char **)paths->items)[i]));
            material = add_material(builder, &textured);
        }
        TRY(add_polygons(builder, &converter->mesh, ranges->items, ranges->count, material, primitives, error));
    }
    return BAKE_OK;
}

bake_status convert_ply(bake_bytes bytes, document_builder *builder, bake_error *error) {
    ply_converter converter = {};
    bake_status status = open_ply(bytes, &converter.parser, error);
    const size_t group_count = converter.parser.texture_paths.count + 1;
    converter.texture_faces = allocate_array(group_count, sizeof(dynamic_array));
    if (status == BAKE_OK) status = converter.texture_faces ? read_body(&converter, error) : set_memory_error(error);
    if (status == BAKE_OK) status = round_positions(builder, &converter.mesh, error);
    if (status == BAKE_OK) status = add_primitives(&converter, builder, error);
    for (size_t i = 0; converter.texture_faces && i < group_count; i++) free(converter.texture_faces[i].items);
    free(converter.texture_faces);
    free(converter.row.lists[0].items);
    free(converter.row.lists[1].items);
    free_polygon_mesh(&converter.mesh);
    close_ply(&converter.parser);
    return status;
}
