/* Computes an irradiance cache for a set of receivers. */
#pragma once
#include "integrator/convergence.h"
#include "integrator/path_integrator.h"
#include "integrator/receiver_set.h"

typedef struct cache_options {
    uint32_t pilot_path_count; /* More of them give smaller cells; 0 gives an empty cache. */
    float noise;               /* The relative standard error that a receiver's value may inherit from the cache. */

    float min_distance; /* See irradiance_cache. */
    uint32_t seed;
} cache_options;

/* Returns the options that suit `receiver_count` receivers with `budget`. */
cache_options get_cache_options(uint32_t receiver_count, const sample_budget *budget, uint32_t seed);

/* The values are a pre-pass of a sharded run. `batches` has an element for each worker. Call free_irradiance_cache even
 * on failure. */
bake_status build_irradiance_cache(const path_integrator *integrator, receiver_set receivers,
                                   const cache_options *options, path_batch *batches, const bake_run *run,
                                   irradiance_cache *out, bake_error *error);
void free_irradiance_cache(irradiance_cache *cache);
