/* Octahedral maps, stored as square tiles with a one-texel border for bilinear filtering. */
#pragma once
#include <bake/probes.h>

/* In cell diagonals; exceeds the distance from a probe to any point that interpolates it. */
constexpr float DEPTH_RANGE = 1.6F;

/* The square [-1, 1]^2 and the octahedron |x| + |y| + |z| = 1: the upper half (z > 0) is the inner diamond, and the
 * lower half folds out over the corners. Folding is its own inverse. */
static inline bake_vec3 fold_octahedron(bake_vec3 p) {
    return p.z >= 0 ? p : bake_v3(copysignf(1 - fabsf(p.y), p.x), copysignf(1 - fabsf(p.x), p.y), p.z);
}

static inline bake_vec3 get_texel_direction(uint32_t side, uint32_t x, uint32_t y) {
    const float u = (float)(2 * x + 1) / (float)side - 1, v = (float)(2 * y + 1) / (float)side - 1;
    return bake_normalize(fold_octahedron(bake_v3(u, v, 1 - fabsf(u) - fabsf(v))));
}

/* Returns y * side + x of the map's texel that a tile holds at (column, row). A border texel repeats the texel at the
 * mirrored position along the same edge. */
static inline uint32_t get_source_texel(uint32_t side, uint32_t column, uint32_t row) {
    const uint32_t x = column - (column > 0) - (column > side), y = row - (row > 0) - (row > side);
    return (column == 0 || column > side ? side - 1 - y : y) * side + (row == 0 || row > side ? side - 1 - x : x);
}

static inline bake_vec3 get_tile_direction(uint32_t side, uint32_t column, uint32_t row) {
    const uint32_t texel = get_source_texel(side, column, row);
    return get_texel_direction(side, texel % side, texel / side);
}

/* The shape of a texture with `count` tiles. */
static inline bake_texture get_tile_atlas_shape(uint32_t side, uint32_t channel_count, uint32_t columns,
                                                uint32_t count) {
    return bake_image_shape(columns * (side + 2), (count + columns - 1) / columns * (side + 2), channel_count);
}

/* The top left texel of a probe's tile, border included. */
static inline float *get_tile(const bake_texture *texture, uint32_t side, uint32_t columns, uint32_t probe) {
    const size_t row = probe / columns, column = probe % columns;
    return texture->texels + (row * texture->width + column) * (side + 2) * texture->channel_count;
}

/* The top left of four texels in a tile, and the bilinear weights of the right column and of the bottom row. */
typedef struct tile_taps {
    uint32_t column, row;
    float right, bottom;
} tile_taps;

/* `direction` has any length. */
static inline tile_taps get_tile_taps(uint32_t side, bake_vec3 direction) {
    const bake_vec3 p = fold_octahedron(bake_scale(direction, 1 / bake_maxf(bake_sum(bake_abs(direction)), 1e-20F)));
    const float x = 0.5F + (bake_clampf(p.x, -1, 1) + 1) * (float)side / 2,
                y = 0.5F + (bake_clampf(p.y, -1, 1) + 1) * (float)side / 2;
    return (tile_taps){(uint32_t)x, (uint32_t)y, x - (float)(uint32_t)x, y - (float)(uint32_t)y};
}

/* `width` is that of the tile's texture. */
static inline void sample_tile(const float *tile, size_t width, uint32_t channel_count, tile_taps taps,
                               float *channels) {
    const float *top = tile + (taps.row * width + taps.column) * channel_count, *bottom = top + width * channel_count;
    for (uint32_t c = 0; c < channel_count; c++) {
        const float upper = top[c] + taps.right * (top[channel_count + c] - top[c]),
                    lower = bottom[c] + taps.right * (bottom[channel_count + c] - bottom[c]);
        channels[c] = upper + taps.bottom * (lower - upper);
    }
}
