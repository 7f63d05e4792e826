/* The scene's lights, with sampling and evaluation for each type. Positions and distances are in tracer space. */
#pragma once
#include <bake/lighting.h>

#include "integrator/emitters.h"
#include "integrator/environment_light.h"
#include "integrator/light_sample.h"
#include "integrator/traced_scene.h"
#include "math/sampling.h"
#include "raytrace/tracer.h"

typedef struct light_set {
    const traced_scene *scene;
    const light_tree_kernels *kernels;
    environment_light environment;
    emitter_set emitters;
    bake_light *punctual_lights; /* The directional lights, followed by the point and spot lights. */
    uint32_t punctual_count, directional_count;
    struct spot_ramp *spot_ramps; /* For each punctual light. */
    light_tree punctual_tree;     /* Over the point and spot lights. */
} light_set;

/* Call free_light_set even on failure. */
bake_status build_light_set(const traced_scene *scene, const bake_lighting *lighting, const bake_run *run,
                            light_set *out, bake_error *error);
void free_light_set(light_set *lights);

static inline bool has_area_lights(const light_set *lights) {
    return lights->emitters.tree.light_count > 0;
}

static inline bool has_local_lights(const light_set *lights) {
    return has_area_lights(lights) || lights->punctual_count;
}

/* In the functions below, the receiver is at `origin` and has a unit `normal`, or a zero one if it receives light from
 * all directions. A sampling function returns a zeroed sample where it finds no light that reaches the receiver. */

light_sample sample_area_light(const light_set *lights, bake_vec3 origin, bake_vec3 normal, sample_point random);

/* Returns the emitted radiance toward a ray that hit a surface, and the pdf of that direction under sample_area_light.
 */
light_sample evaluate_area_light(const light_set *lights, bake_vec3 origin, bake_vec3 normal, const ray_hit *hit,
                                 bake_vec3 direction);
light_sample evaluate_punctual_light(const light_set *lights, uint32_t index, bake_vec3 origin);

/* Selects one punctual light, about in proportion to its unshadowed irradiance at the receiver. */
light_sample sample_punctual_light(const light_set *lights, bake_vec3 origin, bake_vec3 normal, float random);
