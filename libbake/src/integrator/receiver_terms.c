#include "integrator/receiver_terms.h"

#include "integrator/light_terms.h"
#include "integrator/path_terms.h"

bool has_receiver_term(const path_integrator *integrator, const receiver *target, receiver_term term) {
    const light_set *lights = &integrator->lights;
    if (term == TERM_PUNCTUAL_LIGHTS) return !target->omits_punctual_lights && lights->punctual_count > 0;
    if (term == TERM_LIGHTS)
        return !target->omits_emission && (lights->environment.distribution.count || has_area_lights(lights));
    const bool has_emission = !target->omits_emission && (lights->environment.environment || has_area_lights(lights));
    return !target->is_unshadowed && (has_emission || integrator->bounce_limit > 0) &&
           (term == TERM_PATHS || target->guides.count > 0);
}

receiver_estimate sample_receiver_term(const path_integrator *integrator, const receiver *target, receiver_term term,
                                       uint32_t sample_count, uint32_t seed, path_batch *paths) {
    term_job job = {.integrator = integrator, .target = target, .term = term, .paths = paths};
    seed = hash_pair(seed, term);
    if (term == TERM_PATHS || term == TERM_GUIDED_PATHS)
        sample_path_term(&job, sample_count, seed);
    else if (is_term_exact(integrator, target, term, sample_count))
        sum_punctual_lights(&job);
    else
        sample_light_term(&job, sample_count, seed);
    return job.sums;
}
