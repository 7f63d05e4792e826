/* What a bake prepares before it samples its receivers: guides, an irradiance cache and scratch memory. */
#pragma once
#include "integrator/adaptive_receiver.h"
#include "integrator/receiver_set.h"

/* Members point to other members, so it cannot be moved. */
typedef struct receiver_lighting {
    path_integrator integrator; /* Uses `guides` and `cache`. */
    guide_set guides;
    irradiance_cache cache;
    brightness_scale scale;
    path_batch *batches; /* For each worker. */
} receiver_lighting;

/* Shares the scene and the lights of `integrator`. `budget` is for the noise of a receiver's value. Call
 * free_receiver_lighting even on failure. */
bake_status init_receiver_lighting(const path_integrator *integrator, receiver_set receivers,
                                   const sample_budget *budget, uint32_t seed, const bake_run *run,
                                   receiver_lighting *out, bake_error *error);
void free_receiver_lighting(receiver_lighting *lighting);
