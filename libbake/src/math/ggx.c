#include "math/ggx.h"

/* Drawn from a spherical cap (Dupuy and Benyoub 2023). */
bake_vec3 sample_ggx_reflection(const bake_mat3 *frame, bake_vec3 view, float alpha, sample_point point) {
    const bake_vec3 stretched = bake_normalize(
        bake_v3(alpha * bake_dot(view, frame->x), alpha * bake_dot(view, frame->y), bake_dot(view, frame->z)));
    const bake_vec3 on_cap = sample_uniform_sphere(1 - point.u * (1 + stretched.z) / 2, point.v);
    const bake_vec3 half =
        bake_normalize(bake_apply(frame, bake_mul(bake_add(on_cap, stretched), bake_v3(alpha, alpha, 1))));
    return bake_normalize(bake_sub(bake_scale(half, 2 * bake_dot(half, view)), view));
}
