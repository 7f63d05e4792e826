/* Triangle normals and areas. */
#pragma once
#include <bake/vec3.h>

/* Returns the unit normal of a counter-clockwise triangle at any scale, or zero if it is degenerate. */
static inline bake_vec3 compute_triangle_normal(bake_vec3 a, bake_vec3 b, bake_vec3 c) {
    const bake_vec3 edge1 = bake_sub(b, a), edge2 = bake_sub(c, a);
    const float size = bake_largest(bake_max(bake_abs(edge1), bake_abs(edge2)));
    return bake_normalize(bake_cross(bake_scale(edge1, 1 / size), bake_scale(edge2, 1 / size)));
}

static inline bool is_degenerate(const bake_mat3 *corners) {
    const bake_vec3 normal = compute_triangle_normal(corners->x, corners->y, corners->z);
    return bake_dot(normal, normal) == 0;
}

static inline float compute_triangle_area(bake_vec3 a, bake_vec3 b, bake_vec3 c) {
    return bake_length(bake_cross(bake_sub(b, a), bake_sub(c, a))) / 2;
}
