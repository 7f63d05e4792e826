/* Adaptive stratification. Indoors, most of a receiver's variance comes from the edges of a few bright regions. */
#pragma once
#include "math/strata.h"

constexpr uint32_t MAX_MAP_TILES = 128;

/* How the variance of a receiver's paths is distributed over its directions. */
typedef struct variance_map {
    strata grid; /* Zero until a round has filled the map. */
    float variances[MAX_MAP_TILES];
} variance_map;

/* Writes a grid for each tile of the map. Together they are expected to do as well as `uniform_count` uniform samples.
 */
void allocate_strata(const variance_map *map, uint32_t uniform_count, strata *grids);
