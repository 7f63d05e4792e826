/* Uniform or cosine-weighted directions around +Z, in the order of a Hilbert curve, so that consecutive rays are
 * neighbors and ray packets are coherent. */
#pragma once
#include "integrator/path_batch.h"
#include "raytrace/tracer.h"

/* Several differently shifted sets, made once and shared by all vertices. */
typedef struct hemisphere_sets {
    uint32_t set_count, direction_count;
    bake_vec3 *directions; /* Release with free(). */
} hemisphere_sets;

/* Only a whole set covers the hemisphere. Returns false if allocation fails. */
bool create_hemisphere_sets(uint32_t direction_count, bool is_cosine_weighted, uint32_t seed, hemisphere_sets *out);

/* Fills `paths` with rays around `normal_ray`, from direction index `first`. `seed` selects the set and a random
 * rotation about the normal, which decorrelates neighboring vertices. */
void generate_hemisphere_rays(const hemisphere_sets *sets, const ray *normal_ray, uint32_t seed, uint32_t first,
                              path_batch *paths);

/* Estimates the variance of the sum of an integrand over `count` consecutive directions of a set. `values` holds
 * `component_count` floats for each direction, and their variances are added. */
float estimate_hemisphere_variance(const float *values, size_t count, size_t component_count);
