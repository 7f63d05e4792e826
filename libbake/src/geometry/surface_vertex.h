#pragma once
#include <bake/surface.h>

/* All attributes of a surface vertex, as floats without padding. */
typedef struct surface_vertex {
    bake_vec3 position, normal;
    bake_paint attributes;
} surface_vertex;

static inline bake_uv get_finite_uv(const bake_uv *uvs, uint32_t index) {
    return uvs && isfinite(uvs[index].u + uvs[index].v) ? uvs[index] : (bake_uv){0, 0};
}

static inline bake_paint get_vertex_paint(const bake_mesh *mesh, uint32_t index) {
    const bake_vec3 white = {1, 1, 1};
    return (bake_paint){{get_finite_uv(mesh->uvs, index), get_finite_uv(mesh->second_uvs, index)},
                        mesh->colors ? bake_min(bake_max(mesh->colors[index], bake_v3(0, 0, 0)), white) : white,
                        mesh->alphas ? bake_clampf(mesh->alphas[index], 0, 1) : 1};
}
