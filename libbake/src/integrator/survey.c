#include "integrator/survey.h"

#include "core/parallel.h"
#include "core/status.h"

#include <stdlib.h>

constexpr uint32_t MAX_SURVEY_RECEIVERS = 128;

constexpr uint32_t SURVEY_PATH_COUNT = 64;

constexpr float MIN_REFERENCE_FRACTION = 0.1F; /* Of the receivers' mean value. */

typedef struct survey_job {
    const path_integrator *integrator;
    path_batch *batches;
    receiver_set receivers;
    uint32_t count;
    float values[MAX_SURVEY_RECEIVERS];
} survey_job;

static bake_status survey_receiver(void *user, size_t index, uint32_t worker, bake_error *) {
    survey_job *job = user;
    const uint32_t seed = hash_pair(0, (uint32_t)index);
    receiver target = {.normal_rays = sample_receiver_set(job->receivers, (uint32_t)index, job->count, seed),
                       .point_count = 1,
                       .omits_emission = job->receivers.omits_emission,
                       .omits_punctual_lights = job->receivers.omits_punctual_lights};

    const receiver_sampling sampling = {.budget = {.sample_count = SURVEY_PATH_COUNT, .noise = 1}, .variance_scale = 1};
    job->values[index] =
        bake_sum(estimate_receiver(job->integrator, &target, &sampling, seed, &job->batches[worker]).value) / 3;
    return BAKE_OK;
}

/* Values are clamped to their 90th percentile, so that a receiver beside a punctual light does not decide the mean. */
bake_status survey_receivers(const path_integrator *integrator, receiver_set receivers, path_batch *batches,
                             const bake_run *run, brightness_scale *out, bake_error *error) {
    *out = (brightness_scale){};
    survey_job job = {.integrator = integrator,
                      .batches = batches,
                      .receivers = receivers,
                      .count = min_u32(receivers.count, MAX_SURVEY_RECEIVERS)};
    TRY(parallel_for(run, nullptr, job.count, survey_receiver, &job, error));
    float root_mean = 0;
    qsort(job.values, job.count, sizeof *job.values, compare_floats);
    for (uint32_t i = 0; i < job.count; i++) {
        const float value = job.values[min_u32(i, (job.count - 1) * 9 / 10)];
        out->min_reference += MIN_REFERENCE_FRACTION * value / (float)job.count;
        root_mean += cbrtf(value) / (float)job.count;
    }
    out->typical_value = bake_maxf(root_mean * root_mean * root_mean, out->min_reference);
    return BAKE_OK;
}
