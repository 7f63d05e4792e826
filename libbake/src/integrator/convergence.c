#include "integrator/convergence.h"

#include <bake/vec3.h>

#include "core/status.h"
#include "math/scalar.h"
constexpr float VARIANCE_MARGIN = 1.2F; /* A round aims below the target variance by this factor. */
constexpr float MAX_GROWTH = 16;        /* Limits the cost of an outlier in a small round. */

bake_status check_sample_budget(const sample_budget *budget, uint32_t limit, bake_error *error) {
    TRY(check_range("sample_count", budget->sample_count, 0, limit, error));
    if (budget->sample_count) return BAKE_OK;
    TRY(check_range("max_sample_count", budget->max_sample_count, 1, limit, error));
    return check_float_range("noise", budget->noise, 1e-5F, 1, error);
}

static float get_relative_variance(const convergence *state, float reference) {
    return reference > 0 ? state->variance / reference / reference : 0;
}

uint32_t plan_sample_round(const sample_budget *budget, const convergence *state, float reference) {
    if (budget->sample_count) return state->sample_count ? 0 : budget->sample_count;
    const uint32_t step = budget->min_round_size;
    if (state->sample_count == 0) return step;
    const float excess = get_relative_variance(state, reference) / (budget->noise * budget->noise);
    if (!(excess > 1) || state->sample_count + step > budget->max_sample_count) return 0;
    const float count = bake_minf(powf(state->weight * (VARIANCE_MARGIN * excess - 1), 1 / CONVERGENCE_EXPONENT),
                                  MAX_GROWTH * (float)state->sample_count);
    return step *
           min_u32((uint32_t)ceilf(count / (float)step), (budget->max_sample_count - state->sample_count) / step);
}

float add_sample_round(convergence *state, uint32_t sample_count, float variance) {
    const float weight = powf((float)sample_count, CONVERGENCE_EXPONENT), share = weight / (state->weight + weight);
    *state = (convergence){state->sample_count + sample_count, state->weight + weight,
                           (1 - share) * (1 - share) * state->variance + share * share * variance};
    return share;
}

void record_noise(const bake_run *run, const sample_budget *budget, const convergence *state, float reference) {
    bake_noise_stats *stats = run ? run->noise_stats : nullptr;
    if (!stats) return;
    const float variance = bake_minf(get_relative_variance(state, reference), 1);
    __atomic_fetch_add(&stats->receiver_count, 1, __ATOMIC_RELAXED);
    __atomic_fetch_add(&stats->sample_count, state->sample_count, __ATOMIC_RELAXED);
    __atomic_fetch_add(&stats->capped_count, !budget->sample_count && variance > budget->noise * budget->noise,
                       __ATOMIC_RELAXED);
    __atomic_fetch_add(&stats->variance_sum, (uint64_t)(variance * BAKE_VARIANCE_SCALE), __ATOMIC_RELAXED);
}

double bake_noise_rms(const bake_noise_stats *stats) {
    return stats->receiver_count
               ? sqrt((double)stats->variance_sum / BAKE_VARIANCE_SCALE / (double)stats->receiver_count)
               : 0;
}

float get_unit_variance(const convergence *round) {
    return round->variance * powf((float)round->sample_count, CONVERGENCE_EXPONENT);
}

float get_needed_sample_count(float unit_variance, float variance) {
    return unit_variance > 0 && variance > 0 ? powf(unit_variance / variance, 1 / CONVERGENCE_EXPONENT) : 0;
}
