/* Samples entries in proportion to their weights, in expected constant time and preserving stratification, with a guide
 * table (Chen and Asau 1974). */
#pragma once
#include <bake/vec3.h>

#include <stddef.h>
#include <stdint.h>

typedef struct discrete_distribution {
    uint32_t count;
    double *cdf;     /* count + 1 unnormalized prefix sums, from 0. */
    uint32_t *guide; /* The first entry in each of `count` equal intervals of the CDF. */
} discrete_distribution;

/* Returns false if allocation fails. Call free_distribution even then. */
bool init_distribution(discrete_distribution *distribution, size_t capacity);
void free_distribution(discrete_distribution *distribution);

/* `weight` must be positive. */
static inline void add_distribution_entry(discrete_distribution *distribution, double weight) {
    distribution->cdf[distribution->count + 1] = distribution->cdf[distribution->count] + weight;
    distribution->count++;
}

/* Call after the last entry is added. Returns the total weight. */
double finalize_distribution(const discrete_distribution *distribution);

/* Returns the sampled entry, and remaps `*u` in [0, 1) to a uniform sample within that entry. */
static inline uint32_t sample_distribution(const discrete_distribution *distribution, float *u) {
    const double *sums = distribution->cdf, target = *u * sums[distribution->count];
    uint32_t entry = distribution->guide[(uint32_t)(*u * (double)distribution->count)];
    while (sums[entry + 1] <= target && entry + 1 < distribution->count) entry++;
    *u = bake_clampf((float)((target - sums[entry]) / (sums[entry + 1] - sums[entry])), 0, 0.9999F);
    return entry;
}
