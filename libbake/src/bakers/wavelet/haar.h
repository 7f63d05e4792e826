/* The two-dimensional Haar transform, with terms indexed as bake/wavelet.h describes. */
#pragma once
#include <bake/wavelet.h>

#include "core/status.h"

#include <string.h>

static inline bake_status check_wavelet_size(uint32_t size, bake_error *error) {
    if (size >= BAKE_WAVELET_MIN_SIZE && size <= BAKE_WAVELET_MAX_SIZE && (size & (size - 1)) == 0) return BAKE_OK;
    set_error(error, BAKE_ERROR_ARGUMENT, "size must be 16, 32, 64 or 128, got %u", size);
    return BAKE_ERROR_ARGUMENT;
}

/* A basis function's support: square (x, y) of a face that is divided into resolution x resolution squares. */
typedef struct haar_support {
    uint32_t resolution, face, x, y;
} haar_support;

static inline uint32_t get_first_term(haar_support support) {
    return 6 * support.resolution * support.resolution +
           3 * ((support.face * support.resolution + support.y) * support.resolution + support.x);
}

/* Returns the number of squares per face at the term's resolution. */
static inline uint32_t get_squares_per_face(uint32_t term) {
    return term < 24 ? 1 : 1U << ((31 - __builtin_clz(term / 6)) & ~1);
}

/* Receives a square's three signed sums, each of `channels` values. */
typedef void haar_fn(void *user, haar_support support, const float *sums);

constexpr int MAX_HAAR_CHANNELS = 12;

/* Transforms the size x size texels that cover `root`, and leaves their sum in the first texel. */
static inline void haar_transform(float *texels, uint32_t size, size_t channels, haar_support root, haar_fn *emit_terms,
                                  void *user) {
    for (uint32_t n = size / 2; n > 0; n /= 2)
        for (uint32_t y = 0; y < n; y++)
            for (uint32_t x = 0; x < n; x++) {
                const float *top = texels + 2 * channels * (2 * y * n + x), *bottom = top + 2 * channels * n;
                float sums[3 * MAX_HAAR_CHANNELS], total[MAX_HAAR_CHANNELS];
                for (size_t c = 0; c < channels; c++) {
                    const float upper = top[c] + top[channels + c], lower = bottom[c] + bottom[channels + c];
                    const float upper_step = top[c] - top[channels + c], lower_step = bottom[c] - bottom[channels + c];
                    sums[c] = upper_step + lower_step;
                    sums[channels + c] = upper - lower;
                    sums[2 * channels + c] = upper_step - lower_step;
                    total[c] = upper + lower;
                }
                memcpy(texels + channels * (y * n + x), total, channels * sizeof *total);
                emit_terms(user, (haar_support){root.resolution * n, root.face, root.x * n + x, root.y * n + y}, sums);
            }
}
