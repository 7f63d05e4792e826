/* A wavefront path tracer with next-event estimation. Each bounce samples the environment, both by its brightness and
 * through portals, the area lights and the punctual lights. The BSDF-sampled ray can also hit all but the last, so
 * multiple importance sampling (MIS) weights the strategies with the power heuristic (Veach and Guibas 1995). */
#include "integrator/path_integrator.h"

#include "core/status.h"
#include "integrator/visibility.h"
#include "raytrace/ray_queries.h"

/* Russian roulette starts when a path's throughput falls below this value. */
constexpr float ROULETTE_THROUGHPUT = 0.3F;
/* With albedo 1 the throughput never falls, so past this depth the survival probability is capped below 1. */
constexpr int FORCED_ROULETTE_DEPTH = 64;

/* The independent sample dimensions of one bounce. */
enum {
    DIMENSION_BSDF,
    DIMENSION_ROULETTE,
    DIMENSION_ENVIRONMENT,
    DIMENSION_AREA_LIGHT,
    DIMENSION_PUNCTUAL_LIGHT,
    DIMENSION_SHADOW_ALPHA,
    DIMENSION_ALPHA,
    DIMENSION_PORTAL
};

bake_status init_integrator(path_integrator *integrator, const bake_scene *scene, bake_box focus, uint32_t bounce_limit,
                            const bake_lighting *lighting, const bake_run *run, bake_error *error) {
    *integrator = (path_integrator){.bounce_limit = bounce_limit};
    TRY(init_traced_scene(&integrator->scene, scene, focus, run, error));
    if (!lighting) return BAKE_OK;
    TRY(build_light_set(&integrator->scene, lighting, run, &integrator->lights, error));
    if (lighting->sky || has_local_lights(&integrator->lights)) return BAKE_OK;
    return set_error(error, BAKE_ERROR_DATA,
                     "the scene has no light: it needs an environment, a sun, glTF lights or an emissive material");
}

void free_integrator(path_integrator *integrator) {
    free_light_set(&integrator->lights);
    free_tracer(integrator->scene.tracer);
}

void trace_primary_rays(const path_integrator *integrator, path_batch *paths, bool coherent, uint32_t seed) {
    for (uint32_t i = 0; i < paths->count; i++) {
        paths->throughputs[i] = bake_v3(1, 1, 1);
        paths->sample_indices[i] = i;
        paths->portal_pdfs[i] = 0;
    }
    const bool needs_hits = integrator->bounce_limit > 0 || integrator->lights.scene;
    trace_stochastic_alpha(&integrator->scene, paths->rays, paths->count, coherent, !needs_hits, ~seed,
                           paths->throughputs, paths->hits);
}

/* The surface interactions of a batch. Each stage is a short loop over all of them, so that the CPU can overlap the
 * latency of loads, square roots and divisions. */
typedef struct surface_interactions {
    uint32_t count, path_indices[PATH_BATCH_SIZE];
    ray normal_rays[PATH_BATCH_SIZE];
    surface_bsdf bsdfs[PATH_BATCH_SIZE];
    bool has_portals;
    guide_mixture portals[PATH_BATCH_SIZE]; /* Set only if has_portals. */
} surface_interactions;

static bool has_sky(const path_integrator *integrator) {
    return integrator->lights.environment.environment || !integrator->lights.scene;
}

static void compute_interactions(const path_integrator *integrator, const path_batch *paths, uint32_t bounce,
                                 surface_interactions *out) {
    out->count = (uint32_t)spawn_rays(integrator->scene.tracer, paths->rays, paths->hits, paths->count,
                                      out->path_indices, out->normal_rays);
    for (size_t k = 0; k < out->count; k++) {
        const ray_hit *hit = &paths->hits[out->path_indices[k]];
        const material_point point = get_material_point(&integrator->scene, hit);
        out->bsdfs[k] = (surface_bsdf){.normal = out->normal_rays[k].direction,
                                       .albedo = evaluate_albedo(&point),
                                       .view = bake_scale(paths->rays[out->path_indices[k]].direction, -1)};
        if (bounce == 0 && integrator->primary_bsdf)
            integrator->primary_bsdf(integrator->primary_bsdf_user, hit, &point, &out->bsdfs[k]);
    }
    out->has_portals = false;
    for (size_t k = 0; k < out->count && integrator->guides && has_sky(integrator); k++) {
        select_guides(integrator->guides, out->normal_rays[k].origin, out->normal_rays[k].direction, true,
                      &out->portals[k]);
        out->has_portals |= out->portals[k].count > 0;
    }
}

/* Light from below the geometric normal is discarded, whatever the shading normal. */
static void queue_light_samples(const surface_interactions *interactions, const light_sample *samples,
                                path_batch *paths) {
    uint32_t front_facing[PATH_BATCH_SIZE] = {}, count = 0;
    for (uint32_t k = 0; k < interactions->count; k++) {
        front_facing[count] = k;
        count += bake_dot(samples[k].direction, interactions->normal_rays[k].direction) > 0;
    }
    for (uint32_t j = 0; j < count; j++) {
        const uint32_t k = front_facing[j], i = interactions->path_indices[k];
        float bsdf_pdf;
        const bake_vec3 reflected =
            bake_mul(paths->throughputs[i], evaluate_bsdf(&interactions->bsdfs[k], samples[k].direction, &bsdf_pdf));
        queue_shadow_ray(&paths->shadows, interactions->normal_rays[k].origin, &samples[k], reflected, bsdf_pdf,
                         paths->sample_indices[i]);
    }
}

static float evaluate_portal_pdf(const surface_interactions *interactions, uint32_t k, bake_vec3 direction) {
    return evaluate_guide_pdf(&interactions->portals[k], interactions->normal_rays[k].origin, direction);
}

/* The sample's pdf is the sum of both ways to sample the environment. */
static light_sample sample_portals(const light_set *lights, const surface_interactions *interactions, uint32_t k,
                                   uint32_t seed) {
    if (interactions->portals[k].count == 0) return (light_sample){};
    const bake_vec3 direction =
        sample_guides(&interactions->portals[k], interactions->normal_rays[k].origin, sample_shuffled_sobol(k, seed));
    const float pdf = evaluate_portal_pdf(interactions, k, direction);
    light_sample sample = lights->scene ? evaluate_environment_light(&lights->environment, direction)
                                        : (light_sample){direction, INFINITY, {1, 1, 1}, 0};
    sample.pdf += pdf;
    return pdf > 0 ? sample : (light_sample){};
}

static void sample_direct_lighting(const light_set *lights, const surface_interactions *interactions, uint32_t seed,
                                   path_batch *paths) {
    light_sample samples[PATH_BATCH_SIZE];
    paths->shadows.count = 0;
    if (lights->environment.distribution.count) {
        sample_point points[PATH_BATCH_SIZE];
        for (uint32_t k = 0; k < interactions->count; k++)
            points[k] = sample_shuffled_sobol(k, hash_pair(seed, DIMENSION_ENVIRONMENT));
        for (uint32_t k = 0; k < interactions->count; k++)
            samples[k] = sample_environment_light(&lights->environment, points[k]);
        for (uint32_t k = 0; k < interactions->count && interactions->has_portals; k++)
            samples[k].pdf += evaluate_portal_pdf(interactions, k, samples[k].direction);
        queue_light_samples(interactions, samples, paths);
    }
    if (interactions->has_portals) {
        for (uint32_t k = 0; k < interactions->count; k++)
            samples[k] = sample_portals(lights, interactions, k, hash_pair(seed, DIMENSION_PORTAL));
        queue_light_samples(interactions, samples, paths);
    }
    if (has_area_lights(lights)) {
        for (uint32_t k = 0; k < interactions->count; k++)
            samples[k] =
                sample_area_light(lights, interactions->normal_rays[k].origin, interactions->normal_rays[k].direction,
                                  sample_shuffled_sobol(k, hash_pair(seed, DIMENSION_AREA_LIGHT)));
        queue_light_samples(interactions, samples, paths);
    }
    if (lights->punctual_count) {
        for (uint32_t k = 0; k < interactions->count; k++)
            samples[k] =
                sample_punctual_light(lights, interactions->normal_rays[k].origin, interactions->bsdfs[k].normal,
                                      sample_shuffled_sobol(k, hash_pair(seed, DIMENSION_PUNCTUAL_LIGHT)).u);
        queue_light_samples(interactions, samples, paths);
    }
}

/* Applies Russian roulette, samples the BSDFs and compacts the batch. Survivors take consecutive Sobol points, so paths
 * from nearby hits get stratified directions. */
static void sample_next_directions(const surface_interactions *interactions, uint32_t bounce, uint32_t seed,
                                   path_batch *paths) {
    uint32_t survivors[PATH_BATCH_SIZE] = {}, count = 0;
    float survival_probabilities[PATH_BATCH_SIZE];
    float roulette_sample = convert_to_unit_float(hash_pair(
        seed, DIMENSION_ROULETTE)); /* Systematic resampling: one random offset gives evenly spaced survivors. */
    for (uint32_t k = 0; k < interactions->count; k++) {
        const uint32_t i = interactions->path_indices[k];
        const surface_bsdf *bsdf = &interactions->bsdfs[k];
        const float max_throughput = bsdf->tables ? 1 : bake_largest(bake_mul(paths->throughputs[i], bsdf->albedo));
        const float probability =
            bake_clampf(max_throughput / ROULETTE_THROUGHPUT, 0, bounce > FORCED_ROULETTE_DEPTH ? 0.98F : 1);
        const bool survives = (roulette_sample += probability) >= 1;
        roulette_sample -= (float)survives;
        survivors[count] = k;
        survival_probabilities[count] = probability;
        count += survives && probability > 0;
    }
    for (uint32_t j = 0; j < count; j++)
        paths->rays[j] = make_ray(
            interactions->normal_rays[survivors[j]].origin,
            sample_bsdf(&interactions->bsdfs[survivors[j]], sample_shuffled_sobol(j, hash_pair(seed, DIMENSION_BSDF))));
    for (uint32_t j = 0; j < count; j++) {
        const uint32_t k = survivors[j], i = interactions->path_indices[k];
        const bake_vec3 direction = paths->rays[j].direction;
        float bsdf_pdf;
        const bake_vec3 reflected =
            bake_mul(paths->throughputs[i], evaluate_bsdf(&interactions->bsdfs[k], direction, &bsdf_pdf));
        const bool is_valid = bsdf_pdf > 0 && bake_dot(direction, interactions->normal_rays[k].direction) > 0;
        paths->throughputs[j] = bake_scale(reflected, is_valid ? 1 / (bsdf_pdf * survival_probabilities[j]) : 0);
        paths->pdfs[j] = bsdf_pdf;
        paths->portal_pdfs[j] = interactions->has_portals ? evaluate_portal_pdf(interactions, k, direction) : 0;
        paths->normals[j] = interactions->normal_rays[k].direction;
        paths->sample_indices[j] = paths->sample_indices[i];
    }
    paths->count = count;
}

void extend_paths(const path_integrator *integrator, path_batch *paths, uint32_t bounce, uint32_t seed) {
    surface_interactions interactions;
    compute_interactions(integrator, paths, bounce, &interactions);
    sample_direct_lighting(&integrator->lights, &interactions, seed, paths);
    sample_next_directions(&interactions, bounce, seed, paths);
    const bool needs_hits = bounce + 1 < integrator->bounce_limit || has_area_lights(&integrator->lights);
    trace_stochastic_alpha(&integrator->scene, paths->rays, paths->count, false, !needs_hits,
                           hash_pair(seed, DIMENSION_ALPHA), paths->throughputs, paths->hits);
}

static void add_emission(const path_batch *paths, size_t i, bake_vec3 emission, float light_pdf, bake_vec3 *radiance) {
    const float mis_weight = light_pdf > 0 ? get_mis_weight(paths->pdfs[i], light_pdf) : 1;
    radiance[paths->sample_indices[i]] =
        bake_add_scaled(radiance[paths->sample_indices[i]], bake_mul(emission, paths->throughputs[i]), mis_weight);
}

void accumulate_emission(const path_integrator *integrator, const path_batch *paths, bake_vec3 *radiance) {
    const light_set *lights = &integrator->lights;
    for (size_t i = 0; has_area_lights(lights) && i < paths->count; i++) {
        if (!paths->hits[i].found) continue;
        const light_sample emission = evaluate_area_light(lights, paths->rays[i].origin, paths->normals[i],
                                                          &paths->hits[i], paths->rays[i].direction);
        add_emission(paths, i, emission.value, emission.pdf, radiance);
    }
    if (!lights->environment.environment) return;
    light_sample samples[PATH_BATCH_SIZE];
    uint32_t escaped[PATH_BATCH_SIZE], count = 0;
    for (uint32_t i = 0; i < paths->count; i++) {
        escaped[count] = i;
        samples[count].direction = paths->rays[i].direction;
        count += !paths->hits[i].found;
    }
    evaluate_environment_lights(&lights->environment, samples, count);
    for (uint32_t k = 0; k < count; k++)
        add_emission(paths, escaped[k], samples[k].value, samples[k].pdf + paths->portal_pdfs[escaped[k]], radiance);
}

static void accumulate_shadow_rays(const path_integrator *integrator, shadow_batch *shadows, uint32_t seed,
                                   bake_vec3 *radiance) {
    trace_shadow_rays(&integrator->scene, shadows, hash_pair(seed, DIMENSION_SHADOW_ALPHA));
    for (size_t i = 0; i < shadows->count; i++)
        radiance[shadows->sample_indices[i]] = bake_add(radiance[shadows->sample_indices[i]], shadows->values[i]);
}

void accumulate_direct_lighting(const path_integrator *integrator, path_batch *paths, uint32_t seed,
                                bake_vec3 *radiance) {
    surface_interactions interactions;
    compute_interactions(integrator, paths, 0, &interactions);
    sample_direct_lighting(&integrator->lights, &interactions, seed, paths);
    accumulate_shadow_rays(integrator, &paths->shadows, seed, radiance);
}

void trace_bounces(const path_integrator *integrator, path_batch *paths, uint32_t seed, bake_vec3 *radiance) {
    for (uint32_t bounce = 0; bounce < integrator->bounce_limit && paths->count > 0; bounce++) {
        const uint32_t bounce_seed = hash_pair(seed, bounce);
        if (integrator->cache)
            apply_irradiance_cache(integrator->cache, integrator->scene.tracer, bounce, paths, radiance);
        extend_paths(integrator, paths, bounce, bounce_seed);
        accumulate_shadow_rays(integrator, &paths->shadows, bounce_seed, radiance);
        accumulate_emission(integrator, paths, radiance);
    }
}

void estimate_radiance(const path_integrator *integrator, path_batch *paths, bool coherent, uint32_t seed,
                       bake_vec3 *radiance) {
    for (size_t i = 0; i < paths->count; i++) radiance[i] = bake_v3(0, 0, 0);
    trace_primary_rays(integrator, paths, coherent, seed);
    accumulate_emission(integrator, paths, radiance);
    trace_bounces(integrator, paths, seed, radiance);
}
