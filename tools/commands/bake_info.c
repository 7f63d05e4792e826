#include "adapter/assimp_loader.h"
#include "cli/files.h"
#include "cli/finish.h"
#include "cli/messages.h"
#include "cli/option.h"
#include "cli/parser.h"
#include "cli/state.h"
#include "image/image_write.h"
#include "io/file_type.h"
#include "io/json.h"
#include "options/mesh_options.h"
#include "preview/contact_sheet.h"
#include "product/product.h"
#include "product/product_file.h"
#include "product/registry.h"
#include "scene/scene_summary.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void describe_texture(cJSON *info, const product *baked) {
    const bake_texture *texture = &baked->texture;
    cJSON_AddStringToObject(info, "format", baked->format->name);
    cJSON_AddNumberToObject(info, "width", texture->width);
    cJSON_AddNumberToObject(info, "height", texture->height);
    cJSON_AddNumberToObject(info, "depth", texture->depth);
    cJSON_AddNumberToObject(info, "faces", texture->face_count);
    cJSON_AddNumberToObject(info, "levels", texture->level_count);
    float minimum = INFINITY, maximum = -INFINITY;
    for (size_t i = 0, count = bake_texture_texel_count(texture) * texture->channel_count; i < count; i++) {
        minimum = bake_minf(minimum, texture->texels[i]);
        maximum = bake_maxf(maximum, texture->texels[i]);
    }
    cJSON_AddItemToObject(info, "minimum", json_create_float(minimum));
    cJSON_AddItemToObject(info, "maximum", json_create_float(maximum));
}

static void describe_surface(cJSON *info, const bake_surface *surface) {
    const bake_box box = bake_surface_bounds(surface);
    cJSON_AddNumberToObject(info, "vertices", surface->vertex_count);
    cJSON_AddNumberToObject(info, "triangles", surface->triangle_count);
    cJSON *parts = cJSON_AddArrayToObject(info, "parts"), *bounds = cJSON_AddArrayToObject(info, "bounds");
    for (uint32_t i = 0; i < surface->part_count; i++)
        cJSON_AddItemToArray(parts, cJSON_CreateString(surface->parts[i].name));
    cJSON_AddItemToArray(bounds, json_create_vec3(box.low));
    cJSON_AddItemToArray(bounds, json_create_vec3(box.high));
}

static cJSON *describe_product(const product *baked) {
    cJSON *info = cJSON_Duplicate(baked->metadata, true);
    cJSON_DeleteItemFromObjectCaseSensitive(info, "coefficients");
    cJSON_DeleteItemFromObjectCaseSensitive(info, "accessors");
    cJSON_DeleteItemFromObjectCaseSensitive(info, "arguments");
    cJSON_AddStringToObject(info, "container", get_file_type_name(baked->container_type));
    cJSON_AddNumberToObject(info, "bytes", (double)baked->file_size);
    if (baked->format) describe_texture(info, baked);
    if (baked->surface) describe_surface(info, baked->surface);
    if (baked->constant_light) cJSON_AddBoolToObject(info, "constant_light", *baked->constant_light != nullptr);
    const product_type *type = get_product_type(baked->kind);
    if (type->describe) type->describe(baked, info);
    return info;
}

static void print_json(char *text) {
    if (!text) cli_fail("out of memory");
    puts(text);
    cJSON_free(text);
}

static void print_items(const cJSON *array, int indent) {
    for (const cJSON *item = array->child; item; item = item->next) {
        printf("%*s", indent, "");
        print_json(cJSON_PrintUnformatted(item));
    }
}

static void print_lines(const cJSON *object, int indent) {
    for (const cJSON *item = object->child; item; item = item->next) {
        const bool is_list =
            cJSON_IsArray(item) && item->child && (cJSON_IsObject(item->child) || strcmp(item->string, "ignored") == 0);
        printf("%*s%s:%s", indent, "", item->string, cJSON_IsObject(item) || is_list ? "\n" : " ");
        if (cJSON_IsObject(item))
            print_lines(item, indent + 2);
        else if (is_list)
            print_items(item, indent + 2);
        else if (cJSON_IsString(item))
            puts(item->valuestring);
        else
            print_json(cJSON_PrintUnformatted(item));
    }
}

int main(int argc, const char **argv) {
    bool as_json = false;
    const char *preview = nullptr;
    const cli_option options[] = {
        {"json", CLI_FLAG, &as_json, .help = "print JSON, for scripts"},
        {"preview", CLI_TEXT, &preview, "FILE", .help = "also write a labelled .png contact sheet of the contents"},
        {}};
    const cli_command command = {
        .name = "bake-info",
        .operands = "FILE",
        .summary = "Checks that a baked file is intact, and prints what it holds and how it was made.\n"
                   "For a source scene, prints what a bake would read of it.",
        .example = "bake-info sky.ktx2 --preview sky.png",
        .min_operands = 1,
        .max_operands = 1,
        .tables = {options, cli_constant_light_options}};
    cli_parse(&command, argc, argv);
    if (preview) cli_require_extension("--preview", preview, ".png");
    if (!preview) cli_reject_options(cli_constant_light_options, "needs --preview");
    product baked;
    const char *path = cli.operands[0];
    const bake_status status = read_product(path, &cli.io, &baked, &cli.error);
    const bool is_scene =
        status != BAKE_OK && baked.is_foreign && (baked.container_type == FILE_GLB || is_scene_path(path));
    cJSON *info = nullptr;
    if (preview && is_scene)
        cli_fail_usage("--preview: %s is a source scene; bake-view and bake-render show those", path);
    cli_check(is_scene ? summarize_scene(path, &cli.io, &info, &cli.error) : status, path);
    if (preview && baked.kind == PRODUCT_SHARD) cli_fail_usage("--preview: %s is a shard; merge it first", path);
    if (!is_scene) info = describe_product(&baked);
    if (as_json)
        print_json(cJSON_Print(info));
    else
        print_lines(info, 0);
    cli_flush_output();
    if (preview) {
        FILE *file = cli_stage_output(preview);
        if (cli_omits_constant_light) discard_constant_light(&baked);
        const bake_bitmap sheet = draw_sheet(&baked, cli.operands[0], (sheet_options){.gain = 1});
        cli_check(write_png_bitmap(file, &sheet, &cli.error), preview);
        free(sheet.texels);
        cli_finish("preview of %s", cli.operands[0]);
    }
    cJSON_Delete(info);
    free_product(&baked);
    return 0;
}
