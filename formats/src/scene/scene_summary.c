#include "scene/scene_summary.h"

#include "core/status.h"
#include "geometry/transform.h"
#include "gltf/document.h"
#include "gltf/glb_layout.h"
#include "gltf/primitive.h"
#include "io/json.h"
#include "scene/import_options.h"
#include "scene/node_filter.h"
#include "scene/scene_file.h"
#include "scene/scene_import.h"

#include <stdlib.h>

static void collect_warning(void *ignored, const char *message) {
    cJSON_AddItemToArray(ignored, json_create_text(message));
}

static void describe_geometry(const bake_scene *scene, cJSON *info) {
    bake_box box = bake_box_empty();
    double triangle_count = 0;
    for (const bake_instance *instance = scene->instances; instance < scene->instances + scene->instance_count;
         instance++) {
        const bake_mesh *mesh = &scene->meshes[instance->mesh];
        triangle_count += mesh->triangle_count;
        for (size_t i = 0; i < (size_t)3 * mesh->triangle_count; i++)
            box = bake_box_with(box, transform_point(instance, mesh->positions[mesh->indices[i]]));
    }
    json_set_number(info, "triangles", triangle_count);
    json_set_number(info, "instances", scene->instance_count);
    if (triangle_count == 0) return;
    cJSON_AddItemToArray(json_ensure_array(info, "bounds"), json_create_vec3(box.low));
    cJSON_AddItemToArray(json_ensure_array(info, "bounds"), json_create_vec3(box.high));
}

static void describe_nodes(const scene_import *import, cJSON *nodes, cJSON *ignored) {
    const gltf_document *document = import->document;
    bool has_lines = false, has_hidden_meshes = false;
    for (uint32_t i = 0; i < document->counts[GLTF_NODES]; i++) {
        const uint32_t node = import->tree.order[i];
        const cJSON *mesh = json_get(document->items[GLTF_NODES][node], "mesh");
        char storage[32];
        has_hidden_meshes |= mesh && !import->tree.nodes[node].is_visible;
        if (node < import->file_node_count && import->tree.nodes[node].is_visible)
            cJSON_AddItemToArray(nodes, json_create_text(get_node_name(document, node, storage)));
    }
    for (uint32_t i = 0; i < document->counts[GLTF_MESHES]; i++)
        for (const cJSON *primitive = json_get_first(json_get(document->items[GLTF_MESHES][i], "primitives"));
             primitive; primitive = primitive->next)
            has_lines |= !has_triangle_mode(primitive);
    if (has_lines) collect_warning(ignored, "points and lines");
    if (has_hidden_meshes) collect_warning(ignored, "meshes that are hidden or outside the default scene");
    if (json_get(document->json, "animations")) collect_warning(ignored, "animations; the default pose is baked");
}

static void describe_materials(const scene_import *import, cJSON *materials) {
    for (uint32_t i = 0; i < import->document->counts[GLTF_MATERIALS]; i++) {
        const bake_material *material = &import->materials[i].material;
        if (!import->materials[i].is_used) continue;
        cJSON *entry = json_append_object(materials);
        json_set(entry, "name", json_create_text(json_get_string(import->document->items[GLTF_MATERIALS][i], "name")));
        json_set(entry, "color", json_create_vec3(material->base_color));
        if (bake_largest(material->emission) > 0) json_set(entry, "emission", json_create_vec3(material->emission));
        if (material->transparency > 0) json_set(entry, "alpha", json_create_float(1 - material->transparency));
        if (material->transmission > 0) json_set(entry, "transmission", json_create_float(material->transmission));
        const struct {
            const char *name;
            const bake_map *map;
        } maps[] = {{"color", &material->color},
                    {"emission", &material->emissive},
                    {"alpha", &material->alpha},
                    {"transmission", &material->transmissive}};
        for (size_t k = 0; k < sizeof maps / sizeof *maps; k++)
            if (maps[k].map->bitmap)
                cJSON_AddItemToArray(json_ensure_array(entry, "textures"), cJSON_CreateString(maps[k].name));
    }
}

static void describe_lights(const bake_scene *scene, cJSON *lights) {
    for (const bake_light *light = scene->lights; light < scene->lights + scene->light_count; light++) {
        cJSON *entry = json_append_object(lights);
        cJSON_AddStringToObject(entry, "type", gltf_light_types[light->kind]);
        json_set(entry, "intensity", json_create_vec3(light->intensity));
        if (light->kind != BAKE_DIRECTIONAL_LIGHT) json_set(entry, "position", json_create_vec3(light->position));
        if (light->kind != BAKE_POINT_LIGHT)
            json_set(entry, "direction", json_create_vec3(bake_normalize(light->direction)));
    }
}

static bake_status describe_scene(scene_import *import, bake_bytes bytes, cJSON *info, cJSON *ignored,
                                  bake_error *error) {
    TRY(open_scene_document(import->document->path, bytes, import, error));
    TRY(import_scene(import, error));
    TRY(bake_scene_check(import->scene, error));
    cJSON_AddStringToObject(info, "kind", "scene");
    describe_geometry(import->scene, info);
    describe_nodes(import, json_ensure_array(info, "nodes"), ignored);
    describe_materials(import, json_ensure_array(info, "materials"));
    describe_lights(import->scene, json_ensure_array(info, "lights"));
    return BAKE_OK;
}

static bake_status try_summary(const char *path, const scene_options *options, const io_context *context, cJSON **out,
                               bake_error *error) {
    bake_bytes bytes;
    TRY(read_file_bytes(path, context, &bytes, error));
    cJSON *info = cJSON_CreateObject(), *ignored = cJSON_CreateArray();
    gltf_document document = {
        .path = path, .context = &(io_context){.run = context->run, .on_warning = collect_warning, .user = ignored}};
    bake_scene scene = {};
    scene_import import = {.document = &document, .options = options, .scene = &scene};
    const bake_status status = describe_scene(&import, bytes, info, ignored, error);
    json_set(info, "ignored", ignored);
    free_scene_import(&import);
    free_document(&document);
    bake_scene_free(&scene);
    free(bytes.data);
    *out = status == BAKE_OK ? info : nullptr;
    if (status != BAKE_OK) cJSON_Delete(info);
    return status;
}

/* A scene whose textures need a decoder that is not installed is still described. */
bake_status summarize_scene(const char *path, const io_context *context, cJSON **out, bake_error *error) {
    scene_options options = default_scene_options;
    options.detail = DETAIL_EMISSION;
    options.max_texture_size = DIFFUSE_TEXTURE_SIZE;
    bake_error reason;
    const bake_status status = try_summary(path, &options, context, out, &reason);
    if (status != BAKE_ERROR_INSTALLATION)
        return status == BAKE_OK ? BAKE_OK : set_error(error, status, "%s", reason.message);
    options.skips_textures = true;
    TRY(try_summary(path, &options, context, out, error));
    collect_warning(json_get(*out, "ignored"), reason.message);
    return BAKE_OK;
}
