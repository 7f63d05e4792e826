/* Adaptive sampling. A receiver (a probe, a vertex or a pixel) is sampled in rounds until its estimated error meets a
 * target. Each round is an independent, stratified estimate, and also estimates its own variance:
 *
 *     convergence state = {};
 *     for (uint32_t count; (count = plan_sample_round(&budget, &state, reference));)
 *         mean += add_sample_round(&state, count, round.variance) * (round.mean - mean);
 *     record_noise(run, &budget, &state, reference);
 */
#pragma once
#include <bake/base.h>

constexpr uint32_t MAX_SAMPLE_COUNT = 1U << 24;

/* The variance of N stratified samples falls as N^-1 for a white-noise integrand, and as N^-1.5 for one with edges.
 * Rounds are planned and weighted with an exponent between the two. The weights must not depend on the estimated
 * variances, which correlate with the means. */
constexpr float CONVERGENCE_EXPONENT = 1.25F;

typedef struct sample_budget {
    uint32_t sample_count; /* If not 0, one round of this size, whatever its error. */
    float noise;           /* The target standard error, relative to the receiver's reference value. */
    uint32_t max_sample_count;
    uint32_t min_round_size; /* The size of the first round, of which every round is a multiple. */
} sample_budget;

typedef struct convergence {
    uint32_t sample_count;
    float weight;   /* The sum of the rounds' weights. */
    float variance; /* Of the weighted mean of the rounds. */
} convergence;

/* `limit` bounds sample_count and max_sample_count. */
bake_status check_sample_budget(const sample_budget *budget, uint32_t limit, bake_error *error);

/* Returns the size of the next round, or 0 if the receiver is finished. `reference` is the value that its error is
 * relative to, and is not read before the first round. */
uint32_t plan_sample_round(const sample_budget *budget, const convergence *state, float reference);

/* Adds a round whose mean has `variance`. Returns the round's weight in the running mean: 1 for the first round. */
float add_sample_round(convergence *state, uint32_t sample_count, float variance);

/* Adds a finished receiver to the run's noise statistics, if it has any. Thread-safe. */
void record_noise(const bake_run *run, const sample_budget *budget, const convergence *state, float reference);

/* Extrapolates the variance of a single round to one sample. */
float get_unit_variance(const convergence *round);

/* Returns the size of a round that has `variance`, given the variance of one sample. */
float get_needed_sample_count(float unit_variance, float variance);
