#include "adapter/obj_adapter.h"

#include "adapter/mtl_parser.h"
#include "adapter/polygon_mesh.h"
#include "core/status.h"
#include "io/path.h"
#include "io/text_parser.h"
#include "math/scalar.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Consecutive faces with the same node and material. */
typedef struct face_run {
    uint32_t node, material_name;
    polygon_range polygons;
} face_run;

typedef struct obj_parser {
    document_builder *builder;
    line_reader reader;
    polygon_mesh mesh;
    name_table node_keys; /* An object's name, or that, a line feed and a group's name. */
    dynamic_array nodes;  /* Of cJSON pointers, for each key. */
    name_table material_names, library_names;
    material_library library;
    bool has_missing_library;
    const char *object, *group, *material; /* The current names, within the text. */
    bool needs_new_run;
    dynamic_array runs; /* Of face_run. */
} obj_parser;

/* An OBJ has no length, so only an incomplete last line shows that it is truncated. */
static bake_status set_syntax_error(const obj_parser *parser, const char *expected, bake_error *error) {
    if (parser->reader.is_unterminated) return set_error(error, BAKE_ERROR_DATA, "the file is truncated");
    return set_error(error, BAKE_ERROR_DATA, "line %zu: expected %s", parser->reader.line_number, expected);
}

/* Scanners append a color to a position, in [0, 1] or as bytes. A fourth number alone is a spline weight. */
static bake_status parse_position(obj_parser *parser, char *arguments, bake_error *error) {
    polygon_mesh *mesh = &parser->mesh;
    double values[6];
    const size_t count = read_numbers(&arguments, 6, values);
    if (count < 3) return set_syntax_error(parser, "three coordinates", error);
    bool has_memory = true;
    while (count == 6 && has_memory && mesh->colors.count <= mesh->exact_positions.count)
        has_memory = append_vec3(&mesh->colors,
                                 mesh->colors.count < mesh->exact_positions.count ? (double[]){1, 1, 1} : values + 3);
    return has_memory && append_item(&mesh->exact_positions, values, 3 * sizeof *values) ? BAKE_OK
                                                                                         : set_memory_error(error);
}

static void normalize_byte_colors(const dynamic_array *colors) {
    float *values = colors->items, maximum = 0;
    for (size_t i = 0; i < 3 * colors->count; i++) maximum = bake_maxf(maximum, values[i]);
    for (size_t i = 0; maximum >= 2 && i < 3 * colors->count; i++) values[i] /= 255;
}

/* Indices start at 1, and negative ones count back from the last element so far. */
static bool parse_index(char **cursor, size_t count, uint32_t *out) {
    const bool is_relative = **cursor == '-';
    char *start = *cursor + (is_relative || **cursor == '+'), *end = start;
    uint64_t value = 0;
    while (*end >= '0' && *end <= '9' && value < GLTF_NONE) value = value * 10 + (uint64_t)(*end++ - '0');
    *cursor = end;
    const uint64_t index = is_relative ? count - value : value - 1;
    *out = value == 0 ? GLTF_NONE : index < GLTF_NONE ? (uint32_t)index : GLTF_NONE - 1;
    return end > start;
}

static bool parse_corner(const polygon_mesh *mesh, char **cursor, polygon_corner *out) {
    *out = (polygon_corner){GLTF_NONE, GLTF_NONE, GLTF_NONE, GLTF_NONE};
    if (!parse_index(cursor, mesh->exact_positions.count, &out->position)) return false;
    out->color = out->position;
    for (int field = 0; field < 2 && **cursor == '/'; field++) {
        ++*cursor;
        parse_index(cursor, field ? mesh->normals.count : mesh->uvs[0].count, field ? &out->normal : &out->uv);
    }
    return strchr(" \t#", **cursor) != nullptr;
}

static uint32_t intern_node(obj_parser *parser, const char *key, const char *name, cJSON *parent) {
    const uint32_t id = intern_name(&parser->node_keys, key);
    if (id != parser->nodes.count) return id;
    const cJSON *node = add_node(parser->builder, parent, name);
    return append_item(&parser->nodes, &node, sizeof(cJSON *)) ? id : NAME_NOT_FOUND;
}

static uint32_t intern_current_node(obj_parser *parser) {
    const char *object = *parser->object ? parser->object : *parser->group ? parser->group : "defaultobject";
    const uint32_t parent = intern_node(parser, object, object, nullptr);
    if (parent == NAME_NOT_FOUND || !*parser->group || strcmp(parser->group, object) == 0) return parent;
    char key[1024];
    snprintf(key, sizeof key, "%u\n%s", parent, parser->group);
    return intern_node(parser, key, parser->group, ((cJSON **)parser->nodes.items)[parent]);
}

static bool extend_run(obj_parser *parser, size_t first_polygon) {
    if (parser->needs_new_run) {
        const face_run run = {
            intern_current_node(parser), intern_name(&parser->material_names, parser->material), {first_polygon, 0}};
        if (run.node == NAME_NOT_FOUND || run.material_name == NAME_NOT_FOUND ||
            !append_item(&parser->runs, &run, sizeof run))
            return false;
        parser->needs_new_run = false;
    }
    ((face_run *)parser->runs.items)[parser->runs.count - 1].polygons.count++;
    return true;
}

static bake_status parse_face(obj_parser *parser, char *arguments, bake_error *error) {
    polygon_mesh *mesh = &parser->mesh;
    const size_t polygon = mesh->polygon_ends.count;
    const bool ends_in_separator = *arguments && strchr("/-", arguments[strlen(arguments) - 1]);
    for (; *arguments && *arguments != '#'; arguments = skip_blanks(arguments)) {
        polygon_corner corner;
        if (!parse_corner(mesh, &arguments, &corner)) return set_syntax_error(parser, "a vertex index", error);
        if (!append_item(&mesh->corners, &corner, sizeof corner)) return set_memory_error(error);
    }
    if (!end_polygon(mesh)) return set_memory_error(error);
    const bool is_polygon = mesh->polygon_ends.count > polygon;
    if (parser->reader.is_unterminated && (!is_polygon || ends_in_separator))
        return set_syntax_error(parser, "a vertex index", error);
    return !is_polygon || extend_run(parser, polygon) ? BAKE_OK : set_memory_error(error);
}

/* Sets `*is_found` to false, without an error, if the file cannot be read. */
static bake_status read_library(obj_parser *parser, const char *name, bool *is_found, bake_error *error) {
    char path[PATH_MAX];
    bake_bytes text;
    *is_found = true;
    if (find_name(&parser->library_names, name) != NAME_NOT_FOUND) return BAKE_OK;
    bake_status status = read_document_uri(parser->builder->document, name, path, &text, error);
    *is_found = status == BAKE_OK;
    if (status != BAKE_OK) return status == BAKE_ERROR_MEMORY ? status : BAKE_OK;
    intern_name(&parser->library_names, name);
    status = parse_mtl(text, name, parser->builder, &parser->library, error);
    free(text.data);
    return status == BAKE_OK ? BAKE_OK : set_error(error, status, "%s: %s", name, error ? error->message : "");
}

/* The arguments are one name with spaces, or several names. A scene that was renamed usually has a library of its own
 * name. */
static bake_status parse_libraries(obj_parser *parser, char *arguments, bake_error *error) {
    const gltf_document *document = parser->builder->document;
    char missing[PATH_MAX], own_name[PATH_MAX];
    bool is_found, is_any_found = false;
    TRY(read_library(parser, arguments, &is_found, error));
    if (is_found) return BAKE_OK;
    remove_comment(arguments);
    snprintf(missing, sizeof missing, "%s", arguments);
    TRY(read_library(parser, arguments, &is_found, error));
    if (is_found) return BAKE_OK;
    const char *missing_token = nullptr;
    for (const char *name; *(name = read_token(&arguments));) {
        TRY(read_library(parser, name, &is_found, error));
        is_any_found |= is_found;
        if (!is_found) missing_token = name;
    }
    if (!missing_token) return BAKE_OK;
    const char *scene_name = get_base_name(document->path ? document->path : ""), *extension = strrchr(scene_name, '.');
    snprintf(own_name, sizeof own_name, "%.*s.mtl", extension ? (int)(extension - scene_name) : 0, scene_name);
    if (!is_any_found) TRY(read_library(parser, own_name, &is_found, error));
    if (!is_any_found && is_found) return BAKE_OK;
    if (!parser->has_missing_library)
        report_warning(document->context, "%s: cannot read its material file %s, so those surfaces are gray",
                       document->path, is_any_found ? missing_token : missing);
    parser->has_missing_library = true;
    return BAKE_OK;
}

static bake_status parse_statement(obj_parser *parser, const char *keyword, char *arguments, bake_error *error) {
    double values[3] = {};
    if (strcmp(keyword, "v") == 0) return parse_position(parser, arguments, error);
    if (strcmp(keyword, "f") == 0) return parse_face(parser, arguments, error);
    if (strcmp(keyword, "vt") == 0) {
        if (read_numbers(&arguments, 2, values) == 0) return set_syntax_error(parser, "texture coordinates", error);
        return append_uv(&parser->mesh.uvs[0], values) ? BAKE_OK : set_memory_error(error);
    }
    if (strcmp(keyword, "vn") == 0) {
        /* Windows programs print an undefined normal as -nan(ind) or -1.#IND00. It stays zero, and is computed later.
         */
        const bool is_valid = read_numbers(&arguments, 3, values) == 3;
        if (!is_valid && parser->reader.is_unterminated) return set_syntax_error(parser, "a normal", error);
        return append_vec3(&parser->mesh.normals, is_valid ? values : (double[]){0, 0, 0}) ? BAKE_OK
                                                                                           : set_memory_error(error);
    }
    if (strcmp(keyword, "mtllib") == 0 && parser->builder->needs_materials)
        return parse_libraries(parser, arguments, error);
    const char **name = strcmp(keyword, "o") == 0        ? &parser->object
                        : strcmp(keyword, "g") == 0      ? &parser->group
                        : strcmp(keyword, "usemtl") == 0 ? &parser->material
                                                         : nullptr;
    if (name) *name = arguments;
    if (name == &parser->object) parser->group = "";
    parser->needs_new_run |= name != nullptr;
    return BAKE_OK;
}

/* Blender writes None or (null) for faces without a material. */
static uint32_t resolve_material(const obj_parser *parser, const char *name) {
    const gltf_document *document = parser->builder->document;
    char bare_name[1024];
    snprintf(bare_name, sizeof bare_name, "%s", name);
    uint32_t material = find_material(&parser->library, name);
    if (material == GLTF_NONE && remove_comment(bare_name)) material = find_material(&parser->library, bare_name);
    if (material == GLTF_NONE && parser->builder->needs_materials && !parser->builder->has_failed &&
        !parser->has_missing_library && *name && strcmp(name, "None") != 0 && strcmp(name, "(null)") != 0)
        report_warning(document->context, "%s: the material '%s' is not defined, so its surfaces are gray",
                       document->path, name);
    return material;
}

static int compare_runs(const void *first, const void *second) {
    const face_run *a = first, *b = second;
    if (a->node != b->node) return compare_u32(&a->node, &b->node);
    if (a->material_name != b->material_name) return compare_u32(&a->material_name, &b->material_name);
    return (a->polygons.first > b->polygons.first) - (a->polygons.first < b->polygons.first);
}

/* Makes one primitive of each node's runs with the same material. */
static bake_status add_primitives(obj_parser *parser, bake_error *error) {
    const size_t count = parser->runs.count;
    if (count == 0) return BAKE_OK;
    face_run *runs = parser->runs.items;
    qsort(runs, count, sizeof *runs, compare_runs);
    polygon_range *ranges = allocate_array(count, sizeof *ranges);
    uint32_t *materials = allocate_array(parser->material_names.entries.count, sizeof *materials);
    bake_status status = ranges && materials ? BAKE_OK : set_memory_error(error);
    for (uint32_t i = 0; status == BAKE_OK && i < parser->material_names.entries.count; i++)
        materials[i] = resolve_material(parser, get_name(&parser->material_names, i));
    cJSON *primitives = nullptr;
    for (size_t first = 0, end = 0; status == BAKE_OK && first < count; first = end) {
        for (;
             end < count && runs[end].node == runs[first].node && runs[end].material_name == runs[first].material_name;
             end++)
            ranges[end] = runs[end].polygons;
        if (first == 0 || runs[first].node != runs[first - 1].node)
            primitives = add_mesh(parser->builder, ((cJSON **)parser->nodes.items)[runs[first].node]);
        status = add_polygons(parser->builder, &parser->mesh, ranges + first, end - first,
                              materials[runs[first].material_name], primitives, error);
    }
    free(ranges);
    free(materials);
    return status;
}

bake_status convert_obj(bake_bytes bytes, document_builder *builder, bake_error *error) {
    obj_parser parser = {.builder = builder, .object = "", .group = "", .material = "", .needs_new_run = true};
    bake_status status = open_line_reader(bytes, &parser.reader, error);
    parser.reader.joins_lines = true;
    for (char *line; status == BAKE_OK && (line = read_line(&parser.reader));) {
        const char *keyword = read_token(&line);
        status = parse_statement(&parser, keyword, line, error);
    }
    normalize_byte_colors(&parser.mesh.colors);
    if (status == BAKE_OK) status = round_positions(builder, &parser.mesh, error);
    if (status == BAKE_OK) status = add_primitives(&parser, error);
    free_polygon_mesh(&parser.mesh);
    free_name_table(&parser.node_keys);
    free_name_table(&parser.material_names);
    free_name_table(&parser.library_names);
    free_material_library(&parser.library);
    free(parser.nodes.items);
    free(parser.runs.items);
    return status;
}
