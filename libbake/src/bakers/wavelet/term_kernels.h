/* Array operations on wavelet terms and transport cubes. */
#pragma once
#include <bake/vec3.h>

#include "simd/dispatch.h"

constexpr int WAVELET_CHANNELS = 16; /* 12 are used. */

typedef struct term_kernels {
    /* Adds value x `light` to row `row` of `sums` for each bake_wavelet_block entry. Both have WAVELET_CHANNELS floats.
     */
    void (*add_column)(const int32_t *entries, size_t count, const float *light, float *sums);

    /* Adds `values` x `tint` to three consecutive channel arrays in `sums`. channel_stride is 0 for gray values.
     * `count` is a multiple of 16. */
    void (*add_tinted)(const float *values, size_t count, size_t channel_stride, bake_vec3 tint, float *sums);

    /* Sets rounded[i] to round(sums[i] / step), or to 0 where |sums[i]| x weights[i] is below `threshold`. Returns the
     * weighted sum of errors. `count` is a multiple of 16. */
    float (*round_terms)(const float *sums, const float *weights, size_t count, float threshold, float step,
                         float *rounded);
} term_kernels;

DECLARE_KERNELS(term_kernels)
