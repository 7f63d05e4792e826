#include "adapter/material_builder.h"

#include <float.h>

static cJSON *create_fractions(const double *values, size_t count) {
    cJSON *array = cJSON_CreateArray();
    for (size_t i = 0; i < count; i++)
        cJSON_AddItemToArray(array, json_create_float(bake_clampf((float)values[i], 0, 1)));
    return array;
}

static void describe_texture(document_builder *builder, const source_texture *source, cJSON *info) {
    cJSON *sampler = cJSON_CreateObject(), *texture = cJSON_CreateObject();
    json_set_number(sampler, "wrapS", glb_wrap_modes[source->wraps[0]]);
    json_set_number(sampler, "wrapT", glb_wrap_modes[source->wraps[1]]);
    json_set_number(texture, "sampler", append_to_list(&builder->lists[GLTF_SAMPLERS], sampler));
    json_set_number(texture, "source", source->image);
    json_set_number(info, "index", append_to_list(&builder->lists[GLTF_TEXTURES], texture));
    if (source->uv_set) json_set_number(info, "texCoord", source->uv_set);
    /* glTF's v is 1 - v. */
    const double *scale = source->scale, angle = source->rotation;
    const double offset[2] = {source->offset[0] - sin(angle) * scale[1], 1 - cos(angle) * scale[1] - source->offset[1]};
    const bool is_identity = offset[0] == 0 && offset[1] == 0 && scale[0] == 1 && scale[1] == 1 && angle == 0;
    if (is_identity || !isfinite(offset[0] + offset[1] + scale[0])) return;
    cJSON *transform = gltf_use_extension(builder->document->json, info, "KHR_texture_transform");
    json_set(transform, "offset", cJSON_CreateDoubleArray(offset, 2));
    json_set(transform, "scale", cJSON_CreateDoubleArray(scale, 2));
    if (angle != 0) json_set_number(transform, "rotation", angle);
}

static void add_texture(document_builder *builder, cJSON *parent, const char *key, const source_texture *source) {
    if (source->is_present) describe_texture(builder, source, json_ensure_object(parent, key));
}

static void describe_emission(document_builder *builder, const source_material *source, cJSON *material) {
    const double *emission = source->emission, peak = fmax(emission[0], fmax(emission[1], emission[2])),
                 strength = fmax(peak, 1);
    if (!(peak > 0 && peak <= FLT_MAX)) return;
    json_set(material, "emissiveFactor",
             create_fractions((double[]){emission[0] / strength, emission[1] / strength, emission[2] / strength}, 3));
    add_texture(builder, material, "emissiveTexture", &source->emission_map);
    if (strength > 1)
        json_set(gltf_use_extension(builder->document->json, material, "KHR_materials_emissive_strength"),
                 "emissiveStrength", json_create_float((float)strength));
}

uint32_t add_material(document_builder *builder, const source_material *source) {
    /* Some exporters write an opacity of 0 for opaque surfaces. */
    const double opacity = source->opacity > 0 ? source->opacity : 1;
    cJSON *material = cJSON_CreateObject(), *pbr = json_ensure_object(material, "pbrMetallicRoughness");
    json_set(material, "name", json_create_text(source->name));
    json_set(pbr, "baseColorFactor",
             create_fractions((double[]){source->color[0], source->color[1], source->color[2], opacity}, 4));
    json_set(pbr, "metallicFactor", json_create_float(bake_clampf((float)source->metalness, 0, 1)));
    json_set(pbr, "roughnessFactor", json_create_float(bake_clampf((float)source->roughness, 0, 1)));
    add_texture(builder, pbr, "baseColorTexture", &source->color_map);
    add_texture(builder, material, "normalTexture", &source->normal_map);
    if (source->opacity_map.is_present)
        add_texture(builder, json_ensure_object(material, "extensions"), GLTF_OPACITY_MAP, &source->opacity_map);
    if (opacity < 1 || source->opacity_map.is_present) cJSON_AddStringToObject(material, "alphaMode", "BLEND");
    describe_emission(builder, source, material);
    const bool is_textured = source->color_map.is_present || source->emission_map.is_present ||
                             source->opacity_map.is_present || source->normal_map.is_present;
    builder->has_failed |= !append_item(&builder->is_textured, &is_textured, sizeof is_textured);
    return append_to_list(&builder->lists[GLTF_MATERIALS], material);
}

uint32_t get_default_material(document_builder *builder, bool has_vertex_colors) {
    source_material material = default_source_material;
    for (int c = 0; c < 3 && has_vertex_colors; c++) material.color[c] = 1;
    uint32_t *index = &builder->default_materials[has_vertex_colors];
    if (*index == GLTF_NONE) *index = add_material(builder, &material);
    return *index;
}
