#include "integrator/adaptive_receiver.h"

constexpr uint32_t PATHS_PER_OTHER_SAMPLE = 4;
constexpr uint32_t MIN_GUIDED_ROUND = 128; /* With fewer, a window may cover only whole quads and show no variance. */
constexpr uint32_t MIN_LIGHT_ROUND = 256;  /* Fewer samples often miss the visible part of a large light. */
constexpr uint32_t DARK_ROUND_COUNT = 2;   /* The budget of a dark receiver, in minimum rounds. */
constexpr float MIN_SAMPLING_SHARE = 0.5F; /* Of the target variance, however much the cache takes. */

/* Neyman allocation: for terms of equal cost, shares follow the standard deviation of one sample. */
void divide_variance(const convergence terms[TERM_COUNT], float total, float shares[TERM_COUNT]) {
    float sum = 0;
    for (int term = 0; term < TERM_COUNT; term++)
        sum += shares[term] = sqrtf(terms[term].variance * (float)terms[term].sample_count);
    for (int term = 0; term < TERM_COUNT; term++) shares[term] = sum > 0 ? total * (shares[term] / sum) : total;
}

/* Sets `sum` to `sum_weight` x itself + `weight` x `other`, except for the variance and the sample count. */
static void blend_estimates(receiver_estimate *sum, float sum_weight, const receiver_estimate *other, float weight) {
    sum->value = bake_add_scaled(bake_scale(sum->value, sum_weight), other->value, weight);
    for (int i = 0; i < MAX_MOMENT_COUNT; i++)
        sum->moments[i] = bake_add_scaled(bake_scale(sum->moments[i], sum_weight), other->moments[i], weight);
    for (int i = 0; i < CACHE_ERROR_COUNT; i++)
        sum->cache_errors[i] = sum_weight * sum->cache_errors[i] + weight * other->cache_errors[i];
}

static float estimate_cache_variance(const receiver_estimate *estimate) {
    float variance = 0;
    for (int i = 0; i < CACHE_ERROR_COUNT; i++) variance += estimate->cache_errors[i] * estimate->cache_errors[i];
    return variance / CACHE_ERROR_COUNT;
}

/* Returns the variance that sampling may add to the cache's. */
static float get_sampling_limit(const receiver_sampling *sampling, float value, float cache_variance) {
    const float error = get_target_error(&sampling->scale, sampling->budget.noise, value),
                limit = error * error / sampling->variance_scale;
    return bake_maxf(limit - cache_variance, MIN_SAMPLING_SHARE * limit);
}

static sample_budget get_term_budget(sample_budget budget, receiver_term term) {
    if (term == TERM_PATHS) return budget;
    budget.sample_count = divide_round_up(budget.sample_count, PATHS_PER_OTHER_SAMPLE);
    budget.min_round_size =
        max_u32(divide_round_up(budget.min_round_size, PATHS_PER_OTHER_SAMPLE),
                min_u32(term == TERM_GUIDED_PATHS ? MIN_GUIDED_ROUND : MIN_LIGHT_ROUND, budget.min_round_size));
    return budget;
}

receiver_estimate estimate_receiver(const path_integrator *integrator, const receiver *target,
                                    const receiver_sampling *sampling, uint32_t seed, path_batch *paths) {
    const float noise = sampling->budget.noise;
    bool is_dark = false; /* The target is met for min_reference, and not yet for the value. */
    receiver_estimate estimates[TERM_COUNT] = {}, total;
    convergence states[TERM_COUNT] = {};
    uint32_t path_count = 0;
    variance_map map;
    map.grid = (strata){};
    receiver prepared = *target;
    prepared.map = &map;
    select_guides(integrator->guides, target->normal_rays->origin, target->normal_rays->direction, false,
                  &prepared.guides);
    float shares[TERM_COUNT] = {}, reference;
    for (uint32_t round = 0;; round++) {
        bool has_progress = false;
        total = (receiver_estimate){};
        for (receiver_term term = 0; term < TERM_COUNT; term++) {
            if (!has_receiver_term(integrator, &prepared, term)) continue;
            sample_budget budget = get_term_budget(sampling->budget, term);
            if (is_dark)
                budget.max_sample_count = min_u32(budget.max_sample_count, DARK_ROUND_COUNT * budget.min_round_size);
            const uint32_t count = plan_sample_round(&budget, &states[term], sqrtf(shares[term]) / noise);
            if (count > 0) {
                const receiver_estimate estimate =
                    sample_receiver_term(integrator, &prepared, term, count, hash_pair(seed, round), paths);
                if (is_term_exact(integrator, target, term, count)) states[term] = (convergence){};
                const float weight = add_sample_round(&states[term], estimate.sample_count, estimate.variance);
                blend_estimates(&estimates[term], 1 - weight, &estimate, weight);
                has_progress = true;
                path_count += estimate.path_count;
            }
            blend_estimates(&total, 1, &estimates[term], 1);
            total.variance += states[term].variance;
        }
        const float value = bake_sum(total.value) / 3, cache_variance = estimate_cache_variance(&total),
                    variance = total.variance;
        reference = bake_maxf(value, sampling->scale.min_reference);
        total.variance += cache_variance;
        float limit = get_sampling_limit(sampling, reference, cache_variance);
        is_dark = !(variance > limit);
        if (is_dark) limit = get_sampling_limit(sampling, value, cache_variance);
        if (!has_progress || !(variance > limit)) break;
        divide_variance(states, limit, shares);
    }
    total.value = bake_max(total.value, bake_v3(0, 0, 0));
    total.path_count = path_count;
    record_noise(sampling->run, &sampling->budget,
                 &(convergence){path_count, 1, sampling->variance_scale * total.variance}, reference);
    return total;
}
