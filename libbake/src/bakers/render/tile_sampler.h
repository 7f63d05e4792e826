/* Decides how many paths each pixel of a tile gets, and averages them without bias. */
#pragma once
#include <bake/vec3.h>

#include "integrator/convergence.h"

constexpr uint32_t MAX_TILE_SIZE = 16;
constexpr uint32_t MAX_TILE_PIXEL_COUNT = MAX_TILE_SIZE * MAX_TILE_SIZE;

/* Sets sums[i] to the sum of sample_counts[i] radiance samples of the tile's pixel i, in row-major order. Calls with
 * different seeds must be independent. */
typedef void tile_trace_fn(void *user, const uint32_t *sample_counts, uint32_t seed, bake_vec3 *sums);

typedef struct tile_request {
    uint32_t width, height, seed;
    tile_trace_fn *trace;
    void *user;
} tile_request;

/* Returns the width and height of a tile that fills path batches, and is still a short task. */
uint32_t choose_tile_size(const sample_budget *budget);

/* Writes each pixel's mean radiance to `colors`, and adds the pixels to the run's noise statistics. */
void sample_tile(const tile_request *tile, const sample_budget *budget, const bake_run *run, bake_vec3 *colors);
