#include "adapter/mtl_parser.h"

#include "adapter/material_builder.h"
#include "core/status.h"
#include "io/asset_path.h"
#include "io/path.h"
#include "io/text_parser.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct mtl_parser {
    document_builder *builder;
    material_library *library;
    const char *path;
    char *name; /* nullptr before the first newmtl. */
    source_material material;
    double color_gain, emission_gain;
    bool has_color, has_dissolve;
} mtl_parser;

uint32_t find_material(const material_library *library, const char *name) {
    const uint32_t id = find_name(&library->names, name);
    return id < library->materials.count ? ((const uint32_t *)library->materials.items)[id] : GLTF_NONE;
}

void free_material_library(material_library *library) {
    free_name_table(&library->names);
    free(library->materials.items);
}

static void define_name(const mtl_parser *parser, uint32_t material, bool replaces) {
    dynamic_array *materials = &parser->library->materials;
    const uint32_t id = intern_name(&parser->library->names, parser->name);
    if (id >= materials->count)
        parser->builder->has_failed |= id == NAME_NOT_FOUND || !append_item(materials, &material, sizeof material);
    else if (replaces)
        ((uint32_t *)materials->items)[id] = material;
}

/* Maya writes a black factor beside a map, and Blender none. Both mean that the map applies unchanged. */
static void resolve_factor(double *factor, bool is_given, const source_texture *map, double gain) {
    const bool is_neutral = !is_given || (factor[0] == 0 && factor[1] == 0 && factor[2] == 0);
    for (int c = 0; c < 3 && map->is_present; c++) factor[c] = (is_neutral ? 1 : factor[c]) * gain;
}

static void finish_material(mtl_parser *parser) {
    source_material *material = &parser->material;
    if (!parser->name) return;
    resolve_factor(material->color, parser->has_color, &material->color_map, parser->color_gain);
    resolve_factor(material->emission, true, &material->emission_map, parser->emission_gain);
    material->name = parser->name;
    const uint32_t index = add_material(parser->builder, material);
    /* The # may be part of the name, as in 3ds Max's "Material #25", or start a comment. */
    define_name(parser, index, true);
    if (remove_comment(parser->name)) define_name(parser, index, false);
}

/* One value stands for all three channels. */
static bool read_color(char *arguments, double *color) {
    double values[3];
    const size_t count = read_numbers(&arguments, 3, values);
    for (size_t c = 0; c < 3 && count > 0; c++) color[c] = values[count == 3 ? c : 0];
    return count > 0;
}

/* Returns the option's name if it starts `*cursor`, and advances past it. Otherwise returns nullptr, since a file name
 * may start with a dash too. */
static const char *read_map_option(char **cursor) {
    static const char *const names[] = {"-o",     "-s",      "-t",      "-mm", "-bm",      "-boost", "-texres",
                                        "-clamp", "-blendu", "-blendv", "-cc", "-imfchan", "-type",  "-colorspace"};
    const size_t length = strcspn(*cursor, " \t");
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (length == strlen(names[i]) && strncmp(*cursor, names[i], length) == 0) return read_token(cursor);
    return nullptr;
}

/* A texture's path is relative to the library or, as some exporters write it, to the scene. */
static uint32_t add_map_image(const mtl_parser *parser, char *name) {
    char path[PATH_MAX], found[PATH_MAX];
    const char *scene_path = parser->builder->document->path;
    const io_context *context = parser->builder->document->context;
    if (scene_path && strchr(name, '#') && !find_asset_file(scene_path, name, false, context, found))
        remove_comment(name);
    const size_t length = strlen(name);
    if (length > 1 && name[0] == '"' && name[length - 1] == '"') {
        name[length - 1] = '\0';
        name++;
    }
    const int directory_length = (int)(get_base_name(parser->path) - parser->path);
    snprintf(path, sizeof path, "%.*s%s", directory_length, parser->path, name);
    return add_image_file(
        parser->builder,
        directory_length && scene_path && find_asset_file(scene_path, path, false, context, found) ? path : name);
}

/* Returns the gain of the -mm option. */
static double read_map(const mtl_parser *parser, char *arguments, source_texture *out) {
    source_texture map = create_source_texture(0);
    double base_and_gain[2] = {0, 1};
    for (const char *option; (option = read_map_option(&arguments));) {
        double values[3];
        const size_t count = read_numbers(&arguments,
                                          strlen(option) == 2          ? 3
                                          : strcmp(option, "-mm") == 0 ? 2
                                                                       : 1,
                                          values);
        double *target = strcmp(option, "-o") == 0    ? map.offset
                         : strcmp(option, "-s") == 0  ? map.scale
                         : strcmp(option, "-mm") == 0 ? base_and_gain
                                                      : nullptr;
        for (size_t i = 0; target && i < count && i < 2; i++) target[i] = values[i];
        if (count == 0 && strcmp(read_token(&arguments), "on") == 0 && strcmp(option, "-clamp") == 0)
            map.wraps[0] = map.wraps[1] = BAKE_WRAP_CLAMP;
    }
    if (!*arguments) return 1;
    map.image = add_map_image(parser, arguments);
    *out = map;
    return base_and_gain[1];
}

static void parse_statement(mtl_parser *parser, const char *keyword, char *arguments) {
    source_material *material = &parser->material;
    double value;
    if (strcasecmp(keyword, "newmtl") == 0) {
        finish_material(parser);
        *parser = (mtl_parser){
            parser->builder, parser->library, parser->path, arguments, default_source_material, 1, 1, false, false};
    } else if (strcasecmp(keyword, "Kd") == 0)
        parser->has_color = read_color(arguments, material->color);
    else if (strcasecmp(keyword, "Ke") == 0)
        read_color(arguments, material->emission);
    else if (strcasecmp(keyword, "d") == 0)
        parser->has_dissolve = read_number(&arguments, &material->opacity);
    else if (strcasecmp(keyword, "Tr") == 0 && !parser->has_dissolve && read_number(&arguments, &value))
        material->opacity = 1 - value;
    else if (strcasecmp(keyword, "Pr") == 0)
        read_number(&arguments, &material->roughness);
    else if (strcasecmp(keyword, "Pm") == 0)
        read_number(&arguments, &material->metalness);
    else if (strcasecmp(keyword, "map_Kd") == 0)
        parser->color_gain = read_map(parser, arguments, &material->color_map);
    else if (strcasecmp(keyword, "map_Ke") == 0 || strcasecmp(keyword, "map_emissive") == 0)
        parser->emission_gain = read_map(parser, arguments, &material->emission_map);
    else if (strcasecmp(keyword, "map_d") == 0)
        read_map(parser, arguments, &material->opacity_map);
    else if (strcasecmp(keyword, "norm") == 0 || strcasecmp(keyword, "map_Kn") == 0)
        read_map(parser, arguments, &material->normal_map);
}

bake_status parse_mtl(bake_bytes text, const char *path, document_builder *builder, material_library *library,
                      bake_error *error) {
    line_reader reader;
    mtl_parser parser = {.builder = builder, .library = library, .path = path};
    TRY(open_line_reader(text, &reader, error));
    for (char *line; (line = read_line(&reader));) {
        const char *keyword = read_token(&line);
        parse_statement(&parser, keyword, line);
    }
    finish_material(&parser);
    return BAKE_OK;
}
