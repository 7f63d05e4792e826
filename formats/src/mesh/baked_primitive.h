/* Relates a glTF primitive's vertices to those of a baked surface, which are welded. */
#pragma once
#include <bake/surface.h>

#include "gltf/glb_layout.h"

#include <cjson/cJSON.h>
#include <stdlib.h>

/* The row of a vertex that belongs to no triangle with an area. */
constexpr uint32_t NO_ROW = UINT32_MAX;

static const glb_layout row_layout = {GLB_UINT, 1, GLB_NO_TARGET};

typedef struct baked_primitive {
    cJSON *json;
    const bake_part *part;
    uint32_t vertex_count; /* Of the primitive. */
    uint32_t *rows;        /* For each of those, its index among the part's vertices; nullptr for the identity. */
} baked_primitive;

static inline uint32_t get_row(const baked_primitive *primitive, size_t vertex) {
    return primitive->rows ? primitive->rows[vertex] : (uint32_t)vertex;
}

static inline void free_baked_primitives(baked_primitive *primitives, uint32_t count) {
    for (uint32_t i = 0; primitives && i < count; i++) free(primitives[i].rows);
    free(primitives);
}
