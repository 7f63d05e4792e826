/* Rays that decide a volume's geometry. They never depend on the bake's seed. */
#pragma once
#include "integrator/traced_scene.h"
#include "integrator/visibility.h"

constexpr int MAX_FIXED_RAYS = 256;

/* Finds the first surface that stops each of up to MAX_FIXED_RAYS rays. `index` selects the alpha test's pattern. */
static inline void trace_fixed_rays(const traced_scene *scene, ray *rays, uint32_t count, bool coherent, bool any_hit,
                                    uint32_t index, ray_hit *hits) {
    bake_vec3 throughputs[MAX_FIXED_RAYS];
    for (uint32_t i = 0; i < count && scene->has_transparency; i++) throughputs[i] = bake_v3(1, 1, 1);
    trace_stochastic_alpha(scene, rays, count, coherent, any_hit, index, throughputs, hits);
}

/* Returns the hit triangle's unit normal on the side that `direction` leaves through. */
static inline bake_vec3 get_exit_normal(const traced_scene *scene, const ray_hit *hit, bake_vec3 direction) {
    const bake_vec3 normal = get_geometric_normal(scene->tracer, hit);
    return bake_dot(normal, direction) < 0 ? bake_scale(normal, -1) : normal;
}

static inline ray make_segment(bake_vec3 from, bake_vec3 to) {
    const bake_vec3 difference = bake_sub(to, from);
    const float length = bake_length(difference);
    return (ray){from, length > 0 ? bake_scale(difference, 1 / length) : bake_v3(0, 1, 0), 0, length};
}
