/* The state of one estimate of a receiver's term.
 *
 * With b the receiver's own pdf and g that of its guides, MIS splits the light from a direction between the two path
 * terms by the densities b and GUIDED_RATIO g. Emission that light sampling can reach, with pdf p, is first split
 * between the light term and the paths by the densities p and PATHS_PER_LIGHT_SAMPLE (b + GUIDED_RATIO g). */
#pragma once
#include "integrator/receiver.h"

constexpr float GUIDED_RATIO = 0.25F;

typedef struct term_job {
    const path_integrator *integrator;
    const receiver *target;
    receiver_term term;
    path_batch *paths;
    receiver_estimate sums;
    float *tile_variances; /* Optional; receives the variance of each tile. */
} term_job;

static inline bool is_probe(const receiver *target) {
    return bake_dot(target->normal_rays->direction, target->normal_rays->direction) == 0;
}

static inline bake_vec3 get_albedo(const receiver *target, uint32_t point) {
    return target->albedos ? target->albedos[point] : bake_v3(1, 1, 1);
}

static inline void add_samples(term_job *job, const term_samples *batch) {
    bake_vec3 sum = {0, 0, 0};
    for (size_t i = 0; i < batch->samples.count; i++) sum = bake_add(sum, get_sample_value(&batch->samples, i));
    job->sums.value = bake_add(job->sums.value, sum);
    if (job->target->add_moments) job->target->add_moments(job->target->user, batch, job->sums.moments);
}
