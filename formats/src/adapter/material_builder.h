/* Converts the materials of other formats to glTF materials. */
#pragma once
#include "adapter/document_builder.h"

/* A mesh's (u, v), with the origin at the bottom left, is scaled, rotated counter-clockwise in radians, and then
 * offset. */
typedef struct source_texture {
    bool is_present;
    uint32_t image, uv_set;
    double offset[2], scale[2], rotation;
    bake_wrap wraps[2];
} source_texture;

/* A texture multiplies its factor. */
typedef struct source_material {
    const char *name;
    double color[3], emission[3], opacity, roughness, metalness;
    source_texture color_map, emission_map, opacity_map, normal_map;
} source_material;

static const source_material default_source_material = {
    .name = "",
    .color = {BAKE_DEFAULT_ALBEDO, BAKE_DEFAULT_ALBEDO, BAKE_DEFAULT_ALBEDO},
    .opacity = 1,
    .roughness = 0.5};

static inline source_texture create_source_texture(uint32_t image) {
    return (source_texture){.is_present = true, .image = image, .scale = {1, 1}};
}

/* Both return the material's index. */
uint32_t add_material(document_builder *builder, const source_material *source);
uint32_t get_default_material(document_builder *builder, bool has_vertex_colors);
