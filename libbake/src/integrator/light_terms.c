#include "integrator/light_terms.h"

#include "integrator/convergence.h"
#include "integrator/visibility.h"

/* Light samples are one Sobol sequence. Its variance is estimated from the spread of this many consecutive runs. */
constexpr uint32_t RUN_COUNT = 8;

/* Queued light samples, with the directivity of each. */
typedef struct light_queue {
    shadow_batch *shadows;
    float directivities[2 * PATH_BATCH_SIZE];
} light_queue;

/* Averaged over a ball of radius R, a point light at distance x R < R gives x^3 times its flux vector at the center,
 * and a fluence that is 3 / R^2 at x = 0. The polynomial below joins that to the inverse square law at x = 1. An area
 * light counts as a point to the extent that its pdf shows it to be small. */
static void queue_light(const term_job *job, uint32_t point, const light_sample *light, float weight,
                        light_queue *queue) {
    const receiver *target = job->target;
    const ray *source = &target->normal_rays[point];
    const float own_pdf = evaluate_receiver_pdf(source->direction, light->direction);
    const bool has_paths = light->pdf > 0 && !target->is_unshadowed;
    float fluence = 1, flux = 1;
    if (light->distance < target->radius) {
        const float x = light->distance / target->radius,
                    point_weight = light->pdf > 0 ? bake_clampf(light->pdf / 0.3F - 1, 0, 1) : 1;
        fluence = (1 - point_weight) + point_weight * x * x * (3 - 2 * x * x);
        flux = (1 - point_weight) + point_weight * x * x * x;
    }
    queue->directivities[queue->shadows->count] = flux / fluence;
    queue_shadow_ray(
        queue->shadows, source->origin, light, bake_scale(get_albedo(target, point), weight * own_pdf * fluence),
        has_paths ? PATHS_PER_LIGHT_SAMPLE *
                        (own_pdf + GUIDED_RATIO * evaluate_guide_pdf(&target->guides, source->origin, light->direction))
                  : 0,
        0);
}

static void add_light_samples(term_job *job, const light_queue *queue) {
    float storage[FLOATS_PER_SAMPLE * 2 * PATH_BATCH_SIZE];
    term_samples batch = {.term = job->term,
                          .samples = init_samples(storage, queue->shadows->count),
                          .directivities = queue->directivities};
    for (size_t i = 0; i < queue->shadows->count; i++)
        append_sample(&batch.samples, queue->shadows->rays[i].direction, queue->shadows->values[i]);
    add_samples(job, &batch);
}

void sum_punctual_lights(term_job *job) {
    const light_set *lights = &job->integrator->lights;
    shadow_batch *shadows = &job->paths->shadows;
    light_queue queue;
    queue.shadows = shadows;
    for (uint32_t next = 0; next < lights->punctual_count;) {
        for (shadows->count = 0; next < lights->punctual_count && shadows->count < TRANSMITTANCE_BATCH_SIZE; next++) {
            const light_sample light = evaluate_punctual_light(lights, next, job->target->normal_rays[0].origin);
            queue_light(job, 0, &light, 1, &queue);
        }
        if (!job->target->is_unshadowed) {
            bake_vec3 transmittances[TRANSMITTANCE_BATCH_SIZE];
            trace_transmittance(&job->integrator->scene, shadows->rays, shadows->count, transmittances);
            for (size_t i = 0; i < shadows->count; i++)
                shadows->values[i] = bake_mul(shadows->values[i], transmittances[i]);
        }
        add_light_samples(job, &queue);
    }
    job->sums.sample_count = lights->punctual_count;
}

static void queue_light_samples(const term_job *job, uint32_t point, sample_point random, float weight,
                                light_queue *queue) {
    const light_set *lights = &job->integrator->lights;
    const ray *source = &job->target->normal_rays[point];
    light_sample samples[2];
    uint32_t count = 0;
    if (job->term == TERM_PUNCTUAL_LIGHTS) {
        samples[count++] = sample_punctual_light(lights, source->origin, source->direction, random.u);
    } else {
        if (lights->environment.distribution.count)
            samples[count++] = sample_environment_light(&lights->environment, random);
        if (has_area_lights(lights))
            samples[count++] = sample_area_light(lights, source->origin, source->direction, random);
    }
    for (uint32_t i = 0; i < count; i++) queue_light(job, point, &samples[i], weight, queue);
}

/* Returns the variance of the sum of all runs, as a mean over the three components. The runs complement each other, so
 * their spread is scaled as the variance of stratified samples falls with their number. */
static float estimate_run_variance(const bake_vec3 sums[RUN_COUNT]) {
    bake_vec3 mean = {0, 0, 0};
    float sum = 0;
    for (uint32_t k = 0; k < RUN_COUNT; k++) mean = bake_add_scaled(mean, sums[k], 1.0F / RUN_COUNT);
    for (uint32_t k = 0; k < RUN_COUNT; k++) sum += bake_dot(bake_sub(sums[k], mean), bake_sub(sums[k], mean));
    return sum * powf(RUN_COUNT, 2 - CONVERGENCE_EXPONENT) / (3 * (RUN_COUNT - 1));
}

/* Each run is stratified by itself, and has its own share of the points. */
void sample_light_term(term_job *job, uint32_t sample_count, uint32_t seed) {
    const uint32_t run_size = 1U << (uint32_t)ceilf(log2f((float)divide_round_up(sample_count, RUN_COUNT))),
                   count = RUN_COUNT * run_size, point_count = job->target->point_count,
                   first_point = hash_pair(seed, RUN_COUNT) % point_count;
    shadow_batch *shadows = &job->paths->shadows;
    light_queue queue;
    queue.shadows = shadows;
    bake_vec3 sums[RUN_COUNT] = {}, direction_sums[RUN_COUNT] = {};
    for (uint32_t first = 0; first < count; first += PATH_BATCH_SIZE) {
        shadows->count = 0;
        for (uint32_t i = first; i < min_u32(first + PATH_BATCH_SIZE, count); i++) {
            const size_t queued_count = shadows->count;
            queue_light_samples(job, (first_point + i) % point_count,
                                sample_sobol(i % RUN_COUNT * run_size + i / RUN_COUNT, seed), 1 / (float)count, &queue);
            for (size_t k = queued_count; k < shadows->count; k++) shadows->sample_indices[k] = i % RUN_COUNT;
        }
        if (!job->target->is_unshadowed) trace_shadow_rays(&job->integrator->scene, shadows, hash_pair(~seed, first));
        for (size_t k = 0; k < shadows->count; k++) {
            const uint32_t run = shadows->sample_indices[k];
            sums[run] = bake_add(sums[run], shadows->values[k]);
            direction_sums[run] =
                bake_add_scaled(direction_sums[run], shadows->rays[k].direction, bake_length(shadows->values[k]));
        }
        add_light_samples(job, &queue);
    }
    job->sums.variance = estimate_run_variance(sums);
    /* Samples of equal value leave no variance in a probe's mean, but still do in its direction. */
    if (is_probe(job->target))
        job->sums.variance =
            (job->sums.variance + (VARIANCE_OVER_NORMALS - 1) * estimate_run_variance(direction_sums)) /
            VARIANCE_OVER_NORMALS;
    job->sums.sample_count = count;
}
