#include "scene/materials.h"

#include "adapter/document_builder.h"
#include "core/parallel.h"
#include "core/status.h"
#include "gltf/glb_layout.h"
#include "scene/specular_glossiness.h"

#include <string.h>

typedef enum map_slot { MAP_COLOR, MAP_OPACITY, MAP_EMISSION, MAP_TRANSMISSION, MAP_SPECULAR, MAP_SLOT_COUNT } map_slot;

typedef struct material_reader {
    const scene_import *import;
    const cJSON *json, *pbr, *specular_glossiness, *transmission;
    const cJSON *texture_infos[MAP_SLOT_COUNT];
    imported_material *out;
} material_reader;

static const cJSON *get_material_json(const scene_import *import, uint32_t slot) {
    return slot < import->document->counts[GLTF_MATERIALS] ? import->document->items[GLTF_MATERIALS][slot] : nullptr;
}

static material_reader create_reader(const scene_import *import, uint32_t slot) {
    const cJSON *json = get_material_json(import, slot), *pbr = json_get(json, "pbrMetallicRoughness");
    const bool is_unlit = gltf_get_extension(json, "KHR_materials_unlit") != nullptr;
    const cJSON *glossy = is_unlit ? nullptr : gltf_get_extension(json, GLTF_SPECULAR_GLOSSINESS),
                *transmission = is_unlit ? nullptr : gltf_get_extension(json, "KHR_materials_transmission");
    return (material_reader){
        import,
        json,
        pbr,
        glossy,
        transmission,
        {glossy ? json_get(glossy, "diffuseTexture") : json_get(pbr, "baseColorTexture"),
         gltf_get_extension(json, GLTF_OPACITY_MAP), json_get(json, "emissiveTexture"),
         json_get(transmission, "transmissionTexture"),
         glossy ? json_get(glossy, "specularGlossinessTexture") : json_get(pbr, "metallicRoughnessTexture")},
        &import->materials[slot]};
}

static uint32_t get_uv_set(const cJSON *info) {
    size_t set;
    if (!json_read_count(json_get(gltf_get_extension(info, "KHR_texture_transform"), "texCoord"), &set))
        json_read_count(json_get(info, "texCoord"), &set);
    return (uint32_t)set;
}

/* Does not depend on the options, so that every import of a file gives its meshes the same UVs. */
static void select_uv_sets(const material_reader *reader) {
    uint32_t *sets = reader->out->uv_sets;
    bool is_taken[2] = {};
    sets[1] = 1;
    for (int pass = 0; pass < 2; pass++)
        for (map_slot slot = 0; slot < MAP_SLOT_COUNT; slot++) {
            const uint32_t set = get_uv_set(reader->texture_infos[slot]);
            const bool is_selected = set == sets[0] || set == sets[1];
            if (!reader->texture_infos[slot] || (!is_selected && (pass == 0 || (is_taken[0] && is_taken[1])))) continue;
            const int index = is_selected ? set == sets[1] : !is_taken[1];
            sets[index] = set;
            is_taken[index] = true;
        }
}

static bake_wrap read_wrap_mode(const cJSON *sampler, const char *key) {
    const double mode = json_get_number(sampler, key, 0);
    return mode == glb_wrap_modes[BAKE_WRAP_CLAMP]    ? BAKE_WRAP_CLAMP
           : mode == glb_wrap_modes[BAKE_WRAP_MIRROR] ? BAKE_WRAP_MIRROR
                                                      : BAKE_WRAP_REPEAT;
}

static void read_texture_transform(const cJSON *transform, bake_map *map) {
    double offset[2] = {0, 0}, scale[2] = {1, 1};
    json_get_numbers(transform, "offset", 2, offset);
    json_get_numbers(transform, "scale", 2, scale);
    const double angle = json_get_number(transform, "rotation", 0);
    map->has_transform = transform != nullptr;
    map->transform[0] = (bake_uv){(float)(cos(angle) * scale[0]), (float)(-sin(angle) * scale[0])};
    map->transform[1] = (bake_uv){(float)(sin(angle) * scale[1]), (float)(cos(angle) * scale[1])};
    map->transform[2] = (bake_uv){(float)offset[0], (float)offset[1]};
}

typedef enum map_usage { USE_COLOR, USE_ALPHA, USE_DATA } map_usage;

static bake_map read_map(const material_reader *reader, map_slot slot, map_usage usage) {
    constexpr int FILTER_NEAREST = 9728;
    const scene_import *import = reader->import;
    const cJSON *info = reader->texture_infos[slot],
                *texture = gltf_get_item(import->document, GLTF_TEXTURES, json_get(info, "index"));
    const cJSON *sampler = gltf_get_item(import->document, GLTF_SAMPLERS, json_get(texture, "sampler"));
    const uint32_t index = select_texture_image(import->document, texture), set = get_uv_set(info),
                   *sets = reader->out->uv_sets;
    if (index == GLTF_NONE || import->options->skips_textures) return (bake_map){};
    if (set != sets[0] && set != sets[1])
        report_warning(import->document->context,
                       "%s: the material '%s' samples three UV sets, so set %u replaces set %u", import->document->path,
                       json_get_string(reader->json, "name"), sets[0], set);
    bake_map map = {.bitmap = &import->textures.bitmaps[index],
                    .wrap_u = read_wrap_mode(sampler, "wrapS"),
                    .wrap_v = read_wrap_mode(sampler, "wrapT"),
                    .uses_second_uvs = set == sets[1],
                    .is_nearest = json_get_number(sampler, "magFilter", 0) == FILTER_NEAREST};
    read_texture_transform(gltf_get_extension(info, "KHR_texture_transform"), &map);
    cached_image *image = &import->textures.images[index];
    image->is_sampled = true;
    image->needs_full_size |= usage == USE_DATA || map.is_nearest;
    image->needs_full_size_alpha |= usage == USE_ALPHA;
    return map;
}

static void read_base_color(const material_reader *reader) {
    bake_material *material = &reader->out->material;
    double factor[4] = {1, 1, 1, 1};
    if (reader->specular_glossiness)
        json_get_numbers(reader->specular_glossiness, "diffuseFactor", 4, factor);
    else
        json_get_numbers(reader->pbr, "baseColorFactor", 4, factor);
    material->base_color = bake_v3((float)factor[0], (float)factor[1], (float)factor[2]);
    if (reader->import->options->albedo < 0) material->color = read_map(reader, MAP_COLOR, USE_COLOR);
    if (reader->import->options->albedo < 0 && reader->specular_glossiness)
        reader->out->specular = read_map(reader, MAP_SPECULAR, USE_COLOR);
    const char *mode = json_get_string(reader->json, "alphaMode");
    material->alpha_cutoff = strcmp(mode, "MASK") == 0 ? (float)json_get_number(reader->json, "alphaCutoff", 0.5) : 0;
    reader->out->uses_alpha = material->alpha_cutoff > 0 || strcmp(mode, "BLEND") == 0;
    if (!reader->out->uses_alpha) return;
    material->transparency = bake_clampf(1 - (float)factor[3], 0, 1);
    material->alpha = reader->import->document->is_converted ? read_map(reader, MAP_OPACITY, USE_DATA)
                                                             : read_map(reader, MAP_COLOR, USE_ALPHA);
}

static void read_specular(const material_reader *reader) {
    const scene_options *options = reader->import->options;
    bake_material *material = &reader->out->material;
    const bool is_lit = reader->json && !gltf_get_extension(reader->json, "KHR_materials_unlit");
    const bool is_metallic_roughness = is_lit && !reader->specular_glossiness;
    material->roughness = is_metallic_roughness ? (float)json_get_number(reader->pbr, "roughnessFactor", 1)
                          : reader->json        ? 1
                                                : 0.5F;
    material->metalness = is_metallic_roughness ? (float)json_get_number(reader->pbr, "metallicFactor", 1) : 0;
    material->transmission = bake_clampf((float)json_get_number(reader->transmission, "transmissionFactor", 0), 0, 1);
    if (material->transmission > 0) material->transmissive = read_map(reader, MAP_TRANSMISSION, USE_DATA);
    const bool needs_map =
        options->detail == DETAIL_SPECULAR || (material->transmission > 0 && material->metalness > 0);
    if (is_metallic_roughness && needs_map && options->roughness < 0 && options->metalness < 0)
        material->finish = read_map(reader, MAP_SPECULAR, USE_DATA);
    material->double_sided = cJSON_IsTrue(json_get(reader->json, "doubleSided"));
    if (!is_lit || options->detail < DETAIL_EMISSION ||
        !json_read_vec3(json_get(reader->json, "emissiveFactor"), &material->emission))
        material->emission = bake_v3(0, 0, 0);
    material->emission = bake_scale(
        material->emission, (float)json_get_number(gltf_get_extension(reader->json, "KHR_materials_emissive_strength"),
                                                   "emissiveStrength", 1));
    if (bake_largest(material->emission) > 0) material->emissive = read_map(reader, MAP_EMISSION, USE_COLOR);
}

const imported_material *request_material(const scene_import *import, uint32_t slot) {
    const material_reader reader = create_reader(import, slot);
    if (reader.out->is_used) return reader.out;
    reader.out->is_used = true;
    if (import->options->detail == DETAIL_GEOMETRY) return reader.out;
    select_uv_sets(&reader);
    read_base_color(&reader);
    read_specular(&reader);
    return reader.out;
}

/* Returns whether the map's image was left out. */
static bool drop_unread_map(bake_map *map) {
    const bool is_unread = map->bitmap && !map->bitmap->texels;
    if (is_unread) *map = (bake_map){};
    return is_unread;
}

static bake_status finish_material(const scene_import *import, uint32_t slot, bake_error *error) {
    const scene_options *options = import->options;
    const material_reader reader = create_reader(import, slot);
    bake_material *material = &reader.out->material;
    const bake_vec3 color = material->base_color;
    if (drop_unread_map(&material->color) && color.x == 1 && color.y == 1 && color.z == 1)
        material->base_color = bake_scale(color, BAKE_DEFAULT_ALBEDO);
    if (drop_unread_map(&material->emissive)) material->emission = bake_v3(0, 0, 0);
    bake_map *const other_maps[] = {&material->alpha, &material->finish, &material->transmissive,
                                    &reader.out->specular};
    for (size_t i = 0; i < sizeof other_maps / sizeof *other_maps; i++) drop_unread_map(other_maps[i]);
    if (material->alpha.bitmap &&
        import->textures.images[material->alpha.bitmap - import->textures.bitmaps].is_opaque) {
        const cJSON *color_texture =
            gltf_get_item(import->document, GLTF_TEXTURES, json_get(reader.texture_infos[MAP_COLOR], "index"));
        /* An opacity map without alpha is a gray mask, unless it is the color map. */
        if (select_texture_image(import->document, color_texture) != material->alpha.bitmap - import->textures.bitmaps)
            material->alpha_is_red = true;
        else
            material->alpha = (bake_map){};
    }
    if (reader.specular_glossiness)
        TRY(convert_specular_glossiness(reader.specular_glossiness, &reader.out->specular, material,
                                        &import->scene->bitmaps[import->document->counts[GLTF_IMAGES] + slot], error));
    if (options->albedo >= 0) material->base_color = bake_v3(options->albedo, options->albedo, options->albedo);
    if (options->roughness >= 0) material->roughness = options->roughness;
    if (options->metalness >= 0) material->metalness = options->metalness;
    if (material->metalness >= 1 && !material->finish.bitmap) material->transmission = 0;
    material->number = slot;
    return BAKE_OK;
}

static bake_status finish_material_task(void *user, size_t slot, uint32_t, bake_error *error) {
    const scene_import *import = user;
    return import->materials[slot].is_used ? finish_material(import, (uint32_t)slot, error) : BAKE_OK;
}

bake_status finish_materials(const scene_import *import, bake_error *error) {
    const uint32_t default_slot = import->document->counts[GLTF_MATERIALS];
    TRY(decode_sampled_images(&import->textures, import->options->max_texture_size, error));
    TRY(parallel_for(import->document->context->run, nullptr, default_slot + 1, finish_material_task, (void *)import,
                     error));
    for (uint32_t i = 0; i < import->scene->mesh_count; i++) {
        bake_mesh *mesh = &import->scene->meshes[i];
        mesh->material = import->materials[get_material_slot(import, get_mesh_primitive(import, i))].material;
        if (mesh->material.number == default_slot && !mesh->colors && import->options->albedo < 0)
            mesh->material.base_color = bake_v3(BAKE_DEFAULT_ALBEDO, BAKE_DEFAULT_ALBEDO, BAKE_DEFAULT_ALBEDO);
    }
    return BAKE_OK;
}
