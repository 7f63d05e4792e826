/* The light that surfaces reflect, averaged over cache records. A path that reaches a record ends there, without a
 * shadow ray or a bounce. cache_builder.h computes the values. */
#pragma once
#include "integrator/path_batch.h"
#include "integrator/record_tree.h"

constexpr int CACHE_ERROR_COUNT = 5;

typedef union cache_value {
    struct {
        bake_vec3 radiance;
        /* Independent random errors with the same covariance between records as the true error of a channel.
         * A receiver sums them as it sums `radiance`, to estimate the noise that it inherits from the cache. */
        float errors[CACHE_ERROR_COUNT];
    };
    float lanes[3 + CACHE_ERROR_COUNT];
} cache_value;

typedef struct irradiance_cache {
    record_tree tree;
    cache_value *values[2]; /* For a path's first hit, and with one bounce fewer for its later hits. */
    record_hint *hints;     /* Optional. */
    uint32_t depth_limit;   /* The number of hits along a path that may use the cache. */
    float min_distance;     /* For the first hit; see record_lookup. */
} irradiance_cache;

/* Ends the paths whose current hit has a record, and adds its light to radiance[sample_index]. At bounce 0 it also sets
 * paths->record_indices. */
void apply_irradiance_cache(const irradiance_cache *cache, const ray_tracer *tracer, uint32_t bounce, path_batch *paths,
                            bake_vec3 *radiance);
