/* Jittered sampling on a grid, in an order that suits ray packets and variance estimates: each aligned range of 16
 * samples is a 4 x 4 tile, and each aligned range of 4 is a 2 x 2 quad. */
#pragma once
#include "math/sampling.h"
#include "math/scalar.h"

constexpr uint32_t STRATA_PER_TILE = 16;

typedef struct strata {
    uint32_t tile_columns, tile_rows;
} strata;

/* A nearly square grid of at least `count` strata. `count` is positive, and a power of two from 16 on is met exactly.
 */
static inline strata make_strata(uint32_t count) {
    const uint32_t tile_count = divide_round_up(count, STRATA_PER_TILE),
                   rows =
                       tile_count & (tile_count - 1) ? (uint32_t)sqrt(tile_count) : 1U << __builtin_ctz(tile_count) / 2;
    return (strata){divide_round_up(tile_count, rows), rows};
}

static inline uint32_t get_stratum_count(strata grid) {
    return STRATA_PER_TILE * grid.tile_columns * grid.tile_rows;
}

/* Writes one point in each stratum of a tile. */
static inline void sample_tile_strata(strata grid, uint32_t tile, uint32_t seed, sample_point points[STRATA_PER_TILE]) {
    const uint32_t left = 4 * (tile % grid.tile_columns), top = 4 * (tile / grid.tile_columns);
    const float width = 0.25F / (float)grid.tile_columns, height = 0.25F / (float)grid.tile_rows;
    for (uint32_t i = 0; i < STRATA_PER_TILE; i++) {
        const uint32_t bits = hash_pair(seed, tile * STRATA_PER_TILE + i), x = left + ((i & 1) | (i >> 1 & 2)),
                       y = top + ((i >> 1 & 1) | (i >> 2 & 2));
        points[i] =
            (sample_point){bake_minf(((float)x + ((float)(bits & 0xffff) + 0.5F) * 0x1p-16F) * width, 0x1.fffffep-1F),
                           bake_minf(((float)y + ((float)(bits >> 16) + 0.5F) * 0x1p-16F) * height, 0x1.fffffep-1F)};
    }
}

/* Estimates the variance of the sum of a quad's four samples. The mixed difference cancels a linear integrand and
 * leaves the sum of the samples' variances, which it overstates along edges. It is 0 where an edge has two samples on
 * each side, so the first differences get a small weight too. */
static inline float estimate_quad_variance(const float samples[4]) {
    const float mixed = samples[0] - samples[1] - samples[2] + samples[3],
                across = samples[0] - samples[1] + samples[2] - samples[3],
                down = samples[0] + samples[1] - samples[2] - samples[3];
    return 0.7F * mixed * mixed + 0.025F * (across * across + down * down);
}

/* The concentric map of Shirley and Chiu 1997, which keeps strata compact. Returns x and y on the unit disk, with the
 * squared radius in z. */
static inline bake_vec3 sample_concentric_disk(sample_point point) {
    const float a = 2 * point.u - 1, b = 2 * point.v - 1, radius = bake_maxf(fabsf(a), fabsf(b)),
                turns = 0.125F + 0.125F * (fabsf(b) - fabsf(a)) / (radius + 1e-30F);
    return bake_v3(copysignf(radius * cos_turns(turns), a), copysignf(radius * sin_turns(turns), b), radius * radius);
}

/* Around +Z, with pdf cos(theta) / pi. */
static inline bake_vec3 sample_concentric_cosine(sample_point point) {
    const bake_vec3 disk = sample_concentric_disk(point);
    return bake_v3(disk.x, disk.y, sqrtf(1 - disk.z));
}

/* Uniform in the cone around +Z whose solid angle is 2 pi x `height`. A height of 1 gives the hemisphere. */
static inline bake_vec3 sample_concentric_cone(sample_point point, float height) {
    const bake_vec3 disk = sample_concentric_disk(point);
    const float scale = sqrtf(height * (2 - height * disk.z));
    return bake_v3(scale * disk.x, scale * disk.y, 1 - height * disk.z);
}
