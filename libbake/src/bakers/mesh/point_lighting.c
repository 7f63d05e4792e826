#include "bakers/mesh/point_lighting.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "core/status.h"
#include "integrator/receiver_terms.h"
#include "math/scalar.h"

constexpr uint32_t MAX_PUNCTUAL_SAMPLES = 1024; /* Up to this many lights are summed without noise. */

bake_status init_point_lighting(const path_integrator *integrator, const point_lighting_options *options,
                                const bake_run *run, point_lighting *out, bake_error *error) {
    *out = (point_lighting){.integrator = {.scene = integrator->scene, .bounce_limit = integrator->bounce_limit},
                            .batches = allocate_array(get_worker_count(run), sizeof(path_batch)),
                            .is_shadowed = options->is_shadowed};
    if (!out->batches || !create_hemisphere_sets(POINT_SAMPLE_COUNT, true, 0, &out->sets))
        return set_memory_error(error);
    if (options->omits_lights) return BAKE_OK;
    return build_light_set(&out->integrator.scene, &(bake_lighting){.sun = options->sun}, run, &out->integrator.lights,
                           error);
}

void free_point_lighting(point_lighting *lighting) {
    free_light_set(&lighting->integrator.lights);
    free(lighting->sets.directions);
    free(lighting->batches);
}

static point_estimate trace_hemisphere(const point_lighting *lighting, const ray *normal_ray, path_batch *paths) {
    const path_integrator *integrator = &lighting->integrator;
    bake_vec3 radiance[POINT_SAMPLE_COUNT] = {};
    point_estimate sums = {};
    generate_hemisphere_rays(&lighting->sets, normal_ray, 0, 0, paths);
    trace_primary_rays(integrator, paths, true, 0);
    for (size_t i = 0; i < POINT_SAMPLE_COUNT; i++) {
        paths->pdfs[i] =
            PATHS_PER_LIGHT_SAMPLE * evaluate_receiver_pdf(normal_ray->direction, paths->rays[i].direction) + 1e-20F;
        paths->normals[i] = normal_ray->direction;
        if (!paths->hits[i].found)
            sums.visibility += bake_sum(paths->throughputs[i]) / 3;
        else if (integrator->bounce_limit > 0)
            sums.hit_distance += paths->hits[i].distance;
    }
    if (has_area_lights(&integrator->lights)) accumulate_emission(integrator, paths, radiance);
    for (size_t i = 0; i < POINT_SAMPLE_COUNT; i++) sums.light = bake_add(sums.light, radiance[i]);
    return (point_estimate){bake_scale(sums.light, 1.0F / POINT_SAMPLE_COUNT), sums.visibility / POINT_SAMPLE_COUNT,
                            sums.hit_distance / bake_maxf(POINT_SAMPLE_COUNT - sums.visibility, 1)};
}

point_estimate estimate_point_lighting(const point_lighting *lighting, const ray *normal_ray, uint32_t worker) {
    path_batch *paths = &lighting->batches[worker];
    point_estimate estimate =
        lighting->is_shadowed ? trace_hemisphere(lighting, normal_ray, paths) : (point_estimate){.visibility = 1};
    const receiver target = {.normal_rays = normal_ray, .point_count = 1, .is_unshadowed = !lighting->is_shadowed};
    for (receiver_term term = TERM_LIGHTS; term < TERM_COUNT; term++) {
        if (!has_receiver_term(&lighting->integrator, &target, term)) continue;
        const uint32_t count = term == TERM_LIGHTS ? POINT_SAMPLE_COUNT : MAX_PUNCTUAL_SAMPLES;
        estimate.light =
            bake_add(estimate.light, sample_receiver_term(&lighting->integrator, &target, term, count, 0, paths).value);
    }
    return estimate;
}
