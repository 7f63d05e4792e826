#include "scene/mesh_template.h"

#include "core/status.h"
#include "gltf/baked_data.h"
#include "gltf/node_edit.h"
#include "scene/material_export.h"

#include <stdlib.h>
#include <string.h>

typedef struct buffer_location {
    uint32_t index;
    size_t offset;
} buffer_location;

/* `range` is a buffer view, or its meshopt extension. */
static void relocate_range(const gltf_document *document, const buffer_location *locations, cJSON *range) {
    const uint32_t buffer = gltf_get_index(document, GLTF_BUFFERS, json_get(range, "buffer"));
    if (buffer == GLTF_NONE) return;
    cJSON_SetNumberHelper(json_get(range, "buffer"), locations[buffer].index);
    if (locations[buffer].offset)
        json_set_number(range, "byteOffset",
                        json_get_number(range, "byteOffset", 0) + (double)locations[buffer].offset);
}

/* Moves all data into buffer 0. The fallback buffers of meshopt have none, and follow it. */
static bake_status merge_buffers(template_builder *builder, cJSON *buffers, buffer_location *locations,
                                 bake_error *error) {
    gltf_document *document = builder->import->document;
    cJSON *merged = json_append_object(buffers);
    for (uint32_t i = 0, fallback_count = 0; i < document->counts[GLTF_BUFFERS]; i++) {
        const cJSON *buffer = document->items[GLTF_BUFFERS][i];
        bake_bytes bytes;
        if (!has_buffer_data(document, i)) {
            locations[i].index = ++fallback_count;
            cJSON *fallback = cJSON_Duplicate(buffer, true);
            json_set(fallback, "uri", nullptr);
            cJSON_AddItemToArray(buffers, fallback);
            continue;
        }
        TRY(load_buffer(document, i, &bytes, error));
        TRY(append_binary(builder, bytes, &locations[i].offset, error));
        if (i == 0) json_set(merged, "name", cJSON_Duplicate(json_get(buffer, "name"), true));
        if (i == 0) json_set(merged, "extras", cJSON_Duplicate(json_get(buffer, "extras"), true));
    }
    return BAKE_OK;
}

/* A format that glTF does not have becomes PNG. A file that is no image at all must not leak into the output. */
static bake_status embed_external_image(template_builder *builder, const cached_image *source, cJSON *image,
                                        bake_error *error) {
    const gltf_document *document = builder->import->document;
    if (get_image_mime_type(source->file)) return embed_image(builder, source->file, image, error);
    bake_bytes png = {};
    bake_status status = convert_to_png(source, nullptr, document->context, &png, error);
    if (status == BAKE_OK && png.size) status = embed_image(builder, png, image, error);
    if (status == BAKE_OK && !png.size && !source->has_failed)
        report_warning(document->context, "%s: %s is not an image, and is not embedded", document->path, source->path);
    free(png.data);
    return status;
}

static bake_status embed_images(template_builder *builder, bake_error *error) {
    const texture_cache *cache = &builder->import->textures;
    for (uint32_t i = 0; i < cache->document->counts[GLTF_IMAGES]; i++) {
        cJSON *image = cache->document->items[GLTF_IMAGES][i];
        if (!*json_get_string(image, "uri")) continue;
        TRY(load_image_file(cache, i, error));
        if (cache->images[i].file.data) TRY(embed_external_image(builder, &cache->images[i], image, error));
    }
    return BAKE_OK;
}

static void empty_excluded_nodes(const scene_import *import) {
    for (uint32_t i = 0; i < import->document->counts[GLTF_NODES]; i++) {
        if (import->roles[i] != ROLE_EXCLUDED) continue;
        detach_mesh(import->document, i, 0, 0);
        gltf_remove_extension(import->document->items[GLTF_NODES][i], GLTF_PUNCTUAL_LIGHTS);
    }
}

/* Views are relocated last, because loading data needs the original ones. */
static bake_status complete_gltf(template_builder *builder, mesh_template *out, bake_error *error) {
    gltf_document *document = builder->import->document;
    buffer_location *locations = allocate_array(document->counts[GLTF_BUFFERS], sizeof *locations);
    cJSON *buffers = cJSON_CreateArray();
    bake_status status = locations ? merge_buffers(builder, buffers, locations, error) : set_memory_error(error);
    if (status == BAKE_OK) status = embed_images(builder, error);
    if (status == BAKE_OK) status = export_materials(builder, out->instances, error);
    for (uint32_t i = 0; status == BAKE_OK && i < document->counts[GLTF_VIEWS]; i++) {
        relocate_range(document, locations, document->items[GLTF_VIEWS][i]);
        relocate_range(document, locations, get_meshopt_extension(document->items[GLTF_VIEWS][i]));
    }
    json_set(builder->json, "buffers", buffers);
    empty_excluded_nodes(builder->import);
    free(locations);
    return status;
}

static bake_status print_document(const template_builder *builder, mesh_template *out, bake_error *error) {
    cJSON *asset = json_ensure_object(builder->json, "asset"), *buffers = json_ensure_array(builder->json, "buffers");
    if (!json_get(asset, "version")) cJSON_AddStringToObject(asset, "version", "2.0");
    json_set_number(json_get_first(buffers) ? buffers->child : json_append_object(buffers), "byteLength",
                    (double)builder->binary.count);
    char *text = json_print_exact(builder->json);
    out->json = (bake_bytes){(uint8_t *)text, text ? strlen(text) : 0};
    return text ? BAKE_OK : set_memory_error(error);
}

bake_status create_mesh_template(scene_import *import, mesh_template *out, bake_error *error) {
    const bool is_converted = import->document->is_converted;
    *out = (mesh_template){.has_geometry = !is_converted,
                           .is_flipped = import->options->normals == NORMALS_FLIP,
                           .instance_count = import->scene->instance_count,
                           .instances = allocate_array(import->scene->instance_count, sizeof(template_instance))};
    if (!out->instances) return set_memory_error(error);
    for (uint32_t i = 0; i < out->instance_count; i++)
        out->instances[i].source = ((const instance_source *)import->sources.items)[i];
    TRY(remove_baked_data(import->document, import->source_accessor_count, error));
    template_builder builder = {.import = import, .json = is_converted ? cJSON_CreateObject() : import->document->json};
    for (gltf_list list = 0; list < GLTF_LIST_COUNT; list++) builder.lists[list] = create_appender(builder.json, list);
    bake_status status =
        is_converted ? export_materials(&builder, out->instances, error) : complete_gltf(&builder, out, error);
    if (status == BAKE_OK) status = print_document(&builder, out, error);
    out->binary = (bake_bytes){builder.binary.items, builder.binary.count};
    if (is_converted) cJSON_Delete(builder.json);
    return status;
}

bake_status record_source_triangles(mesh_template *mesh, const bake_scene *scene, const bake_surface *surface,
                                    bake_error *error) {
    mesh->source_triangles = allocate_array(surface->triangle_count, sizeof(uint32_t));
    if (!mesh->source_triangles) return set_memory_error(error);
    for (const bake_part *part = surface->parts; part < surface->parts + surface->part_count; part++) {
        const uint32_t *undivided = scene->meshes[scene->instances[part->instance].mesh].source_triangles;
        for (uint32_t i = part->first_triangle; i < part->first_triangle + part->triangle_count; i++)
            mesh->source_triangles[i] =
                undivided ? undivided[surface->source_triangles[i]] : surface->source_triangles[i];
    }
    return BAKE_OK;
}

void free_mesh_template(mesh_template *mesh) {
    cJSON_free(mesh->json.data);
    free(mesh->binary.data);
    free(mesh->instances);
    free(mesh->source_triangles);
    *mesh = (mesh_template){};
}
