/* Estimates one term of a receiver. */
#pragma once
#include "integrator/receiver.h"

/* Whether the term can be nonzero. */
bool has_receiver_term(const path_integrator *integrator, const receiver *target, receiver_term term);

/* Whether `sample_count` samples are enough to evaluate every light of the term. */
static inline bool is_term_exact(const path_integrator *integrator, const receiver *target, receiver_term term,
                                 uint32_t sample_count) {
    return term == TERM_PUNCTUAL_LIGHTS && target->point_count == 1 &&
           integrator->lights.punctual_count <= sample_count;
}

/* Estimates a term with at least `sample_count` samples, or exactly if that takes fewer. `paths` is scratch memory. */
receiver_estimate sample_receiver_term(const path_integrator *integrator, const receiver *target, receiver_term term,
                                       uint32_t sample_count, uint32_t seed, path_batch *paths);
