#include "bakers/probes/probe_light.h"

#include "core/memory.h"
#include "core/status.h"
#include "integrator/receiver_lighting.h"
#include "sh/sh_kernels.h"

constexpr uint32_t MIN_PATH_COUNT = 1024;
constexpr uint32_t MIN_TOTAL_PATH_COUNT = 65536;

constexpr float BALL_RADIUS = 0.62F;      /* Of the ball with the volume of a unit cube. */
constexpr float DOMINANT_COSINE = 0.985F; /* Light samples within 10 degrees count as one light. */
constexpr uint32_t DOMINANT_CANDIDATES = 16;

/* A probe's moments are its SH coefficients and then these. */
enum { MOMENT_DOMINANT_VALUE = 9, MOMENT_DOMINANT_DIRECTION };
static_assert(MOMENT_DOMINANT_DIRECTION < MAX_MOMENT_COUNT);

struct probe_tracer {
    const bake_probes_options *options;
    const probe_site *sites;
    ray *normal_rays;
    receiver_set receivers;
    simd_target simd;
    receiver_sampling sampling;
    receiver_lighting lighting;
};

typedef struct probe_projection {
    const probe_tracer *tracer;
    bake_vec3 dominant_axis; /* Zero until a pilot round has chosen it. */
    float dominant_value;
} probe_projection;

/* Returns the directional light that arrives near `axis`, and adds its direction times its value to `direction_sum`. */
static bake_vec3 sum_cone(const term_samples *batch, bake_vec3 axis, bake_vec3 *direction_sum) {
    bake_vec3 sum = {0, 0, 0};
    for (size_t i = 0; i < batch->samples.count; i++) {
        const bake_vec3 direction = get_sample_direction(&batch->samples, i);
        if (bake_dot(direction, axis) < DOMINANT_COSINE) continue;
        const bake_vec3 value = bake_scale(get_sample_value(&batch->samples, i), batch->directivities[i]);
        sum = bake_add(sum, value);
        *direction_sum = bake_add_scaled(*direction_sum, direction, bake_sum(value));
    }
    return sum;
}

static void find_dominant_axis(void *user, const term_samples *batch, bake_vec3 *) {
    probe_projection *projection = user;
    for (size_t i = 0; i < batch->samples.count; i++) {
        if (!(bake_sum(get_sample_value(&batch->samples, i)) > 0)) continue;
        bake_vec3 direction_sum = {0, 0, 0};
        const float value = bake_sum(sum_cone(batch, get_sample_direction(&batch->samples, i), &direction_sum));
        if (!(value > projection->dominant_value)) continue;
        projection->dominant_value = value;
        projection->dominant_axis = bake_normalize(direction_sum);
    }
}

static void project_samples(void *user, const term_samples *batch, bake_vec3 *moments) {
    const probe_projection *projection = user;
    const uint32_t band_count = projection->tracer->options->band_count;
    if (batch->directivities) {
        moments[MOMENT_DOMINANT_VALUE] =
            bake_add(moments[MOMENT_DOMINANT_VALUE],
                     sum_cone(batch, projection->dominant_axis, &moments[MOMENT_DOMINANT_DIRECTION]));
        for (size_t i = 0; i < batch->samples.count; i++)
            set_sample_value(&batch->samples, i,
                             bake_scale(get_sample_value(&batch->samples, i), batch->directivities[i]));
    }
    bake_vec3 coefficients[9];
    get_sh_kernels(projection->tracer->simd)->project_sh(&batch->samples, band_count, coefficients);
    for (uint32_t i = 1; i < band_count * band_count; i++) moments[i] = bake_add(moments[i], coefficients[i]);
}

/* A few probes share a minimum total, which takes no noticeable time. Their errors do not average out between probes.
 */
static uint32_t get_first_round_size(uint32_t site_count, uint32_t max_sample_count) {
    uint32_t size = MIN_TOTAL_PATH_COUNT;
    while (size > MIN_PATH_COUNT && (uint64_t)size * site_count > MIN_TOTAL_PATH_COUNT) size /= 2;
    return min_u32(size, max_sample_count);
}

bake_status create_probe_tracer(const path_integrator *integrator, const bake_probes_options *options,
                                const probe_site *sites, uint32_t site_count, const bake_run *run, probe_tracer **out,
                                bake_error *error) {
    probe_tracer *tracer = *out = allocate_array(1, sizeof *tracer);
    if (tracer) tracer->normal_rays = allocate_array(site_count, sizeof *tracer->normal_rays);
    if (!tracer || !tracer->normal_rays) return set_memory_error(error);
    tracer->options = options;
    tracer->sites = sites;
    tracer->simd = select_simd_target(run);
    tracer->sampling = (receiver_sampling){
        .budget = {PATH_BATCH_SIZE * divide_round_up(options->sample_count, PATH_BATCH_SIZE), options->noise,
                   options->max_sample_count, get_first_round_size(site_count, options->max_sample_count)},
        .variance_scale = VARIANCE_OVER_NORMALS,
        .run = run};
    for (uint32_t i = 0; i < site_count; i++)
        tracer->normal_rays[i] =
            make_ray(transform_to_tracer_space(integrator->scene.tracer, sites[i].position), bake_v3(0, 0, 0));
    tracer->receivers = (receiver_set){tracer->normal_rays, site_count, options->light == BAKE_LIGHT_BOUNCED,
                                       options->light != BAKE_LIGHT_ALL};
    sample_budget value_budget = tracer->sampling.budget;
    value_budget.noise /= sqrtf(VARIANCE_OVER_NORMALS);
    TRY(init_receiver_lighting(integrator, tracer->receivers, &value_budget, hash_pair(~options->lighting.seed, 0), run,
                               &tracer->lighting, error));

    tracer->sampling.scale = tracer->lighting.scale;
    return BAKE_OK;
}

void free_probe_tracer(probe_tracer *tracer) {
    if (!tracer) return;
    free_receiver_lighting(&tracer->lighting);
    free(tracer->normal_rays);
    free(tracer);
}

probe_light trace_probe_light(const probe_tracer *tracer, uint32_t site_index, uint32_t worker) {
    const path_integrator *integrator = &tracer->lighting.integrator;
    const bake_vec3 cell = bake_scale(tracer->sites[site_index].cell_size, get_tracer_scale(integrator->scene.tracer));
    const uint32_t seed = hash_pair(tracer->options->lighting.seed, site_index);
    path_batch *paths = &tracer->lighting.batches[worker];
    probe_projection projection = {.tracer = tracer};
    receiver target = {.normal_rays = &tracer->normal_rays[site_index],
                       .point_count = 1,
                       .radius = BALL_RADIUS * cbrtf(cell.x * cell.y * cell.z),
                       .omits_emission = tracer->receivers.omits_emission,
                       .omits_punctual_lights = tracer->receivers.omits_punctual_lights,
                       .add_moments = find_dominant_axis,
                       .user = &projection};

    /* The axis does not depend on the seed, so that the choice between two equal lights adds no noise. */
    for (receiver_term term = TERM_LIGHTS; term < TERM_COUNT; term++)
        if (has_receiver_term(integrator, &target, term))
            sample_receiver_term(integrator, &target, term, DOMINANT_CANDIDATES, site_index, paths);
    target.add_moments = project_samples;
    const receiver_estimate estimate = estimate_receiver(integrator, &target, &tracer->sampling, seed, paths);

    /* Samples are weighted to give the mean over the sphere, and coefficients are integrals. */
    probe_light light = {.coefficients[0] = bake_scale(estimate.value, sqrtf(4 * PI_F)),
                         .dominant_direction = bake_normalize(estimate.moments[MOMENT_DOMINANT_DIRECTION]),
                         .dominant_irradiance = bake_scale(estimate.moments[MOMENT_DOMINANT_VALUE], 4 * PI_F)};
    for (int i = 1; i < 9; i++) light.coefficients[i] = bake_scale(estimate.moments[i], 4 * PI_F);
    return light;
}
