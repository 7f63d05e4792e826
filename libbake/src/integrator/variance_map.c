#include "integrator/variance_map.h"

#include "integrator/convergence.h"

/* A tile's 16 samples may have missed a bright region, so it inherits part of its neighbors' variance and of the mean.
 */
constexpr float NEIGHBOR_WEIGHT = 0.06F;
constexpr float MEAN_WEIGHT = 0.03F;

static float get_smoothed_variance(const variance_map *map, uint32_t column, uint32_t row) {
    const uint32_t column_count = map->grid.tile_columns;
    float sum = map->variances[row * column_count + column];
    for (uint32_t y = row - (row > 0); y < min_u32(row + 2, map->grid.tile_rows); y++)
        for (uint32_t x = column - (column > 0); x < min_u32(column + 2, column_count); x++)
            sum += NEIGHBOR_WEIGHT * map->variances[y * column_count + x];
    return sum;
}

/* With m tiles in its place, a tile's variance v becomes v m^-p. The fewest tiles give a total if m is proportional to
 * v^(1 / (1 + p)), and then each tile's variance is proportional to m. */
void allocate_strata(const variance_map *map, uint32_t uniform_count, strata *grids) {
    const uint32_t count = map->grid.tile_columns * map->grid.tile_rows;
    float variances[MAX_MAP_TILES], mean = 0;
    for (uint32_t i = 0; i < count; i++)
        mean += (variances[i] = get_smoothed_variance(map, i % map->grid.tile_columns, i / map->grid.tile_columns)) /
                (float)count;
    float weights[MAX_MAP_TILES], mean_weight = 0;
    for (uint32_t i = 0; i < count; i++) {
        const float relative =
            mean > 0 && mean < INFINITY ? (variances[i] / mean + MEAN_WEIGHT) / (1 + MEAN_WEIGHT) : 1;
        mean_weight += (weights[i] = powf(relative, 1 / (1 + CONVERGENCE_EXPONENT))) / (float)count;
    }
    const float scale = (float)uniform_count / (float)count * powf(mean_weight, 1 / CONVERGENCE_EXPONENT);
    for (uint32_t i = 0; i < count; i++)
        grids[i] = make_strata((uint32_t)bake_maxf(scale * weights[i] - STRATA_PER_TILE / 2.0F, 1));
}
