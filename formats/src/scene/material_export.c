#include "scene/material_export.h"

#include "adapter/document_builder.h"
#include "core/status.h"
#include "image/image_read.h"
#include "image/image_write.h"
#include "io/name_table.h"
#include "scene/bitmap.h"
#include "scene/specular_glossiness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct exported_material {
    bool is_exported;
    uint32_t material, unlit_material;
} exported_material;

typedef struct material_exporter {
    template_builder *builder;
    const scene_import *import;
    name_table image_keys; /* The source images of each exported image. */
    uint32_t first_image;  /* The index of the exported image with ID 0. */
} material_exporter;

/* glTF has no opacity map, so opacity becomes the alpha of the color texture. */
static bake_status merge_opacity(const bake_bitmap *color, const bake_material *material, bake_bytes *png,
                                 bake_error *error) {
    bake_bitmap merged;
    TRY(create_merged_bitmap(material->alpha.bitmap, color, &merged, error));
    for (size_t i = 0; i < (size_t)merged.width * merged.height; i++) {
        memcpy(merged.texels + 4 * i, get_matching_texel(color, &merged, i), 3);
        merged.texels[4 * i + 3] =
            get_matching_texel(material->alpha.bitmap, &merged, i)[material->alpha_is_red ? 0 : 3];
    }
    const bake_status status = encode_png_bitmap(&merged, png, error);
    free(merged.texels);
    return status;
}

/* Decodes `source` again, because the scene's bitmap may be reduced. */
bake_status convert_to_png(const cached_image *source, const bake_material *opacity, const io_context *context,
                           bake_bytes *png, bake_error *error) {
    bake_bitmap bitmap = {};
    bake_status status = source ? read_bitmap(source->path, source->file, context, &bitmap, error) : BAKE_OK;
    if (status == BAKE_ERROR_DATA) return BAKE_OK;
    if (status == BAKE_OK)
        status = opacity ? merge_opacity(source ? &bitmap : nullptr, opacity, png, error)
                         : encode_png_bitmap(&bitmap, png, error);
    free(bitmap.texels);
    return status;
}

/* Exports `image`, which may be GLTF_NONE for white, with the alpha map of `opacity` if that is given. `*out` is
 * GLTF_NONE if there is nothing to export. */
static bake_status export_image(material_exporter *exporter, uint32_t image, const bake_material *opacity,
                                uint32_t *out, bake_error *error) {
    const texture_cache *cache = &exporter->import->textures;
    if (image != GLTF_NONE) TRY(load_image_file(cache, image, error));
    const cached_image *source =
        image == GLTF_NONE || cache->images[image].has_failed ? nullptr : &cache->images[image];
    if (opacity && source && opacity->alpha.bitmap == &cache->bitmaps[image] && !opacity->alpha_is_red)
        opacity = nullptr;
    char key[64];
    snprintf(key, sizeof key, "%u %td", image, opacity ? opacity->alpha.bitmap - cache->bitmaps : -1);
    const uint32_t id = find_name(&exporter->image_keys, key);
    *out = id == NAME_NOT_FOUND ? GLTF_NONE : exporter->first_image + id;
    if (id != NAME_NOT_FOUND || (!source && !opacity)) return BAKE_OK;
    const bool is_copied = !opacity && is_png_or_jpeg(source->file);
    bake_bytes png = {};
    bake_status status = is_copied ? BAKE_OK : convert_to_png(source, opacity, cache->document->context, &png, error);
    if (status == BAKE_OK && (is_copied || png.size)) {
        cJSON *json = cJSON_CreateObject();
        status = embed_image(exporter->builder, is_copied ? source->file : png, json, error);
        *out = append_to_list(&exporter->builder->lists[GLTF_IMAGES], json);
        if (intern_name(&exporter->image_keys, key) == NAME_NOT_FOUND) status = set_memory_error(error);
    }
    free(png.data);
    return status;
}

/* Points the texture info `key` of `owner` to an exported image, or deletes it. */
static bake_status export_texture(material_exporter *exporter, cJSON *owner, const char *key, bool is_white,
                                  const bake_material *opacity, bake_error *error) {
    const gltf_document *document = exporter->import->document;
    template_builder *builder = exporter->builder;
    cJSON *info = json_get(owner, key);
    const cJSON *source = gltf_get_item(document, GLTF_TEXTURES, json_get(info, "index"));
    uint32_t image;
    TRY(export_image(exporter, is_white ? GLTF_NONE : select_texture_image(document, source), opacity, &image, error));
    if (image == GLTF_NONE) {
        json_set(owner, key, nullptr);
        return BAKE_OK;
    }
    cJSON *texture = cJSON_CreateObject(),
          *sampler = gltf_get_item(document, GLTF_SAMPLERS, json_get(source, "sampler"));
    if (sampler)
        json_set_number(texture, "sampler",
                        append_to_list(&builder->lists[GLTF_SAMPLERS], cJSON_Duplicate(sampler, true)));
    json_set_number(texture, "source", image);
    json_set_number(info, "index", append_to_list(&builder->lists[GLTF_TEXTURES], texture));
    if (gltf_get_extension(info, "KHR_texture_transform"))
        gltf_use_extension(builder->json, info, "KHR_texture_transform");
    return BAKE_OK;
}

static void set_base_color(cJSON *pbr, const bake_material *material) {
    cJSON *factor = json_create_vec3(bake_min(bake_max(material->base_color, bake_v3(0, 0, 0)), bake_v3(1, 1, 1)));
    cJSON_AddItemToArray(factor, json_create_float(1 - material->transparency));
    json_set(pbr, "baseColorFactor", factor);
}

/* Turns `json`, a copy of an adapter's material, into a standard one. */
static bake_status standardize_material(material_exporter *exporter, const bake_material *material, cJSON *json,
                                        bake_error *error) {
    cJSON *pbr = json_ensure_object(json, "pbrMetallicRoughness");
    set_base_color(pbr, material);
    if (!material->color.bitmap)
        json_set(pbr, "baseColorTexture", cJSON_Duplicate(gltf_get_extension(json, GLTF_OPACITY_MAP), true));
    gltf_remove_extension(json, GLTF_OPACITY_MAP);
    TRY(export_texture(exporter, pbr, "baseColorTexture", !material->color.bitmap,
                       material->alpha.bitmap ? material : nullptr, error));
    if (!material->alpha.bitmap && material->transparency == 0) json_set(json, "alphaMode", nullptr);
    const bool had_emissive_map = json_get(json, "emissiveTexture") != nullptr;
    TRY(export_texture(exporter, json, "emissiveTexture", false, nullptr, error));
    if (had_emissive_map && !json_get(json, "emissiveTexture")) json_set(json, "emissiveFactor", nullptr);
    if (gltf_get_extension(json, "KHR_materials_emissive_strength"))
        gltf_use_extension(exporter->builder->json, json, "KHR_materials_emissive_strength");
    /* Other formats do not say, and their viewers draw both sides. */
    json_set(json, "doubleSided", cJSON_CreateTrue());
    return export_texture(exporter, json, "normalTexture", false, nullptr, error);
}

/* Turns `json`, a copy of a standard material, into one that shows only albedo times vertex color. */
static bake_status make_unlit(material_exporter *exporter, const bake_material *material, cJSON *json,
                              bake_error *error) {
    const bool is_native = !exporter->import->document->is_converted, is_gray = exporter->import->options->albedo >= 0;
    const cJSON *glossy = gltf_get_extension(json, GLTF_SPECULAR_GLOSSINESS);
    cJSON *pbr = json_ensure_object(json, "pbrMetallicRoughness");
    set_base_color(pbr, material);
    if (glossy) json_set(pbr, "baseColorTexture", cJSON_Duplicate(json_get(glossy, "diffuseTexture"), true));
    if (is_native && is_gray)
        TRY(export_texture(exporter, pbr, "baseColorTexture", true, material->alpha.bitmap ? material : nullptr,
                           error));
    json_set(json, "extensions", nullptr); /* KHR_materials_unlit excludes the others. */
    gltf_use_extension(exporter->builder->json, json, "KHR_materials_unlit");
    return BAKE_OK;
}

static bake_status export_material(material_exporter *exporter, const bake_material *material, exported_material *out,
                                   bake_error *error) {
    const gltf_document *document = exporter->import->document;
    gltf_appender *materials = &exporter->builder->lists[GLTF_MATERIALS];
    const bool is_default = material->number == document->counts[GLTF_MATERIALS];
    cJSON *json = is_default ? nullptr : document->items[GLTF_MATERIALS][material->number];
    *out = (exported_material){true, is_default ? GLTF_NONE : material->number, GLTF_NONE};
    if (document->is_converted) {
        json = cJSON_Duplicate(json, true);
        out->material = append_to_list(materials, json);
        TRY(standardize_material(exporter, material, json, error));
    }
    if (!exporter->import->options->needs_unlit_materials) return BAKE_OK;
    json = json ? cJSON_Duplicate(json, true) : cJSON_CreateObject();
    out->unlit_material = append_to_list(materials, json);
    return make_unlit(exporter, material, json, error);
}

bake_status export_materials(template_builder *builder, template_instance *instances, bake_error *error) {
    const bake_scene *scene = builder->import->scene;
    const uint32_t default_slot = builder->import->document->counts[GLTF_MATERIALS];
    material_exporter exporter = {
        .builder = builder, .import = builder->import, .first_image = builder->lists[GLTF_IMAGES].count};
    /* The default material has another albedo beside vertex colors, and so two entries. */
    exported_material *exported = allocate_array((size_t)default_slot + 2, sizeof *exported);
    bake_status status = exported ? BAKE_OK : set_memory_error(error);
    for (uint32_t i = 0; status == BAKE_OK && i < scene->instance_count; i++) {
        if (scene->instances[i].occluder) continue;
        const bake_mesh *mesh = &scene->meshes[scene->instances[i].mesh];
        exported_material *entry =
            &exported[mesh->material.number + (mesh->material.number == default_slot && mesh->colors)];
        if (!entry->is_exported) status = export_material(&exporter, &mesh->material, entry, error);
        instances[i].material = entry->material;
        instances[i].unlit_material = entry->unlit_material;
    }
    free(exported);
    free_name_table(&exporter.image_keys);
    return status;
}
