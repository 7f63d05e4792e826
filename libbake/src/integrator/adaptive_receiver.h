/* Samples a receiver's terms to a noise target. */
#pragma once
#include "integrator/convergence.h"
#include "integrator/receiver_terms.h"

/* Returns the variance that each term may have if their sum may have `total`. `terms` are estimates so far. */
void divide_variance(const convergence terms[TERM_COUNT], float total, float shares[TERM_COUNT]);

/* How the noise target depends on a receiver's value. With zeros it is simply relative to the value. */
typedef struct brightness_scale {
    /* The noise is relative to the value, or to this if it is larger. A darker receiver is still sampled to the target
     * while that is cheap, because a viewer that adapts to a dark room would see its noise. */
    float min_reference;
    /* Above this value the allowed error grows only as the value's fourth root. Such a receiver converges quickly, and
     * at the scene's exposure its errors are the most visible. */
    float typical_value;
} brightness_scale;

/* Returns the standard error that a receiver with `value` may have. It does not apply min_reference. */
static inline float get_target_error(const brightness_scale *scale, float noise, float value) {
    return noise * value *
           (value > scale->typical_value && scale->typical_value > 0 ? powf(scale->typical_value / value, 0.75F) : 1);
}

typedef struct receiver_sampling {
    sample_budget budget; /* For TERM_PATHS. The other terms derive theirs from it. */
    float variance_scale; /* From the variance of the value to the variance that budget.noise limits. */
    brightness_scale scale;
    const bake_run *run; /* Optional; for its noise statistics. */
} receiver_sampling;

/* Returns the sum of the terms. It replaces the `guides` and the `map` of a copy of `target`. Its variance includes the
 * cache's. */
receiver_estimate estimate_receiver(const path_integrator *integrator, const receiver *target,
                                    const receiver_sampling *sampling, uint32_t seed, path_batch *paths);
