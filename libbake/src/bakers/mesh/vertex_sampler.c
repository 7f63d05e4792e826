#include "bakers/mesh/vertex_sampler.h"

#include "math/sampling.h"
#include "math/scalar.h"

#include <stdlib.h>
#include <string.h>

constexpr int MIN_FIRST_ROUND_SIZE = 64;

/* N paths miss an opening of probability p with probability exp(-N p), and then estimate a variance of 0. Stopping
 * there loses p exp(-N p) on average, which is at most 0.37 / N. That bias must stay below half of the noise target. */
constexpr float MAX_MISSED_FRACTION = 2 * 0.37F;

uint32_t get_nominal_sample_count(const sample_budget *budget) {
    if (budget->sample_count) return budget->sample_count;
    const float count = roundf((float)budget->min_round_size * DEFAULT_VERTEX_NOISE / budget->noise);
    return min_u32((uint32_t)bake_maxf(count, MIN_FIRST_ROUND_SIZE), budget->max_sample_count);
}

bool init_vertex_sampler(vertex_sampler *sampler, sample_budget budget, float max_path_value, bool is_cosine_weighted,
                         uint32_t seed) {
    const uint32_t max_size = budget.sample_count ? budget.sample_count : budget.max_sample_count;
    budget.min_round_size =
        budget.sample_count ? budget.sample_count : min_u32(get_nominal_sample_count(&budget), PATH_BATCH_SIZE);
    *sampler = (vertex_sampler){.budget = budget, .max_path_value = max_path_value};
    for (uint32_t size = budget.min_round_size; sampler->size_count < MAX_ROUND_SIZE_COUNT; size *= 2) {
        if (!create_hemisphere_sets(size, is_cosine_weighted, hash_pair(seed, size),
                                    &sampler->sets[sampler->size_count++]))
            return false;
        if (2 * size + budget.min_round_size > max_size) break;
    }
    return true;
}

void free_vertex_sampler(vertex_sampler *sampler) {
    for (uint32_t i = 0; i < sampler->size_count; i++) free(sampler->sets[i].directions);
}

/* Returns the directions of the next round, or nullptr if the vertex is finished. */
static const hemisphere_sets *select_round(const vertex_sampler *sampler, convergence state, float reference) {
    const sample_budget *budget = &sampler->budget;
    if (budget->sample_count) return nullptr;
    const float min_total = MAX_MISSED_FRACTION * sampler->max_path_value / (budget->noise * reference),
                size = bake_maxf((float)plan_sample_round(budget, &state, reference),
                                 min_total - (float)state.sample_count);
    const hemisphere_sets *selected = nullptr;
    for (const hemisphere_sets *sets = sampler->sets; size > 0 && sets < sampler->sets + sampler->size_count; sets++)
        if (state.sample_count + sets->direction_count <= budget->max_sample_count &&
            (!selected || (float)sets->direction_count <= 1.4F * size))
            selected = sets;
    return selected;
}

static convergence add_variance(convergence state, float variance) {
    state.variance += variance;
    return state;
}

vertex_totals sample_vertex(const vertex_sampler *sampler, const ray *normal_ray, uint32_t seed, const bake_run *run,
                            path_batch *paths, trace_batch_fn *trace_batch, void *user) {
    sky_response responses[PATH_BATCH_SIZE];
    convergence state = {};
    float mean = 0, shared_variance = 0, total_weight = 0, reference = MIN_NOISE_REFERENCE;
    for (const hemisphere_sets *sets = sampler->sets; sets;) {
        const uint32_t size = sets->direction_count, round_seed = hash_pair(seed, state.sample_count);
        convergence scratch = state; /* A round's share does not depend on its variance. */
        const float share = add_sample_round(&scratch, size, 0), scale = 1 / (float)size,
                    weight = state.sample_count ? total_weight * share / (1 - share) : (float)size;
        float sum = 0, variance_sum = 0, shared_variance_sum = 0;
        for (uint32_t first = 0; first < size; first += PATH_BATCH_SIZE) {
            generate_hemisphere_rays(sets, normal_ray, round_seed, first, paths);
            const size_t count = paths->count;
            memset(responses, 0, count * sizeof *responses);
            const batch_result result = trace_batch(
                user, &(sample_batch){paths, hash_pair(round_seed, 2 + first), size, weight / (float)size, responses});
            float batch_sum = (float)count * result.known_irradiance;
            for (size_t i = 0; i < count; i++) batch_sum += responses[i][0];
            sum += batch_sum;
            variance_sum += estimate_hemisphere_variance((const float *)responses, count, 4);
            shared_variance_sum += result.shared_variance;
        }
        add_sample_round(&state, size, variance_sum * scale * scale);
        mean += share * (sum * scale - mean);
        shared_variance += share * (shared_variance_sum * scale * scale - shared_variance);
        total_weight += weight;
        reference = bake_maxf(mean, MIN_NOISE_REFERENCE);
        /* More paths do not reduce the shared variance, so it can claim at most half of the target. */
        const float target = sampler->budget.noise * reference;
        sets = select_round(sampler, add_variance(state, bake_minf(shared_variance, target * target / 2)), reference);
    }
    state.variance += shared_variance;
    record_noise(run, &sampler->budget, &state, reference);
    return (vertex_totals){total_weight, state.variance};
}
