#include "bakers/wavelet/term_kernels.h"

#include "simd/vector.h"

#include <string.h>

static void add_column(const int32_t *entries, size_t count, const float *light, float *sums) {
    vfloat vectors[WAVELET_CHANNELS / LANES];
    memcpy(vectors, light, sizeof vectors);
    for (size_t i = 0; i < count; i++)
        for (size_t vector = 0; vector < WAVELET_CHANNELS / LANES; vector++) {
            float *sum = sums + (size_t)(entries[i] & 255) * WAVELET_CHANNELS + vector * LANES;
            vstore(sum, vload(sum) + vectors[vector] * (float)(entries[i] >> 8));
        }
}

static void add_tinted(const float *values, size_t count, size_t channel_stride, bake_vec3 tint, float *sums) {
    const float channels[3] = {tint.x, tint.y, tint.z};
    for (size_t c = 0; c < 3; c++, values += channel_stride, sums += count)
        for (size_t i = 0; i < count; i += LANES) vstore(sums + i, vload(sums + i) + vload(values + i) * channels[c]);
}

static float round_terms(const float *sums, const float *weights, size_t count, float threshold, float step,
                         float *rounded) {
    vfloat error = vsplat(0);
    for (size_t i = 0; i < count; i += LANES) {
        const vfloat sum = vload(sums + i), weight = vload(weights + i),
                     half = vselect(sum < 0, vsplat(-0.5F), vsplat(0.5F));
        const vint quantized =
            __builtin_convertvector(sum * (1 / step) + half, vint) & (vabs(sum) * weight >= threshold);
        const vfloat steps = __builtin_convertvector(quantized, vfloat);
        vstore(rounded + i, steps);
        error += vabs(sum - step * steps) * weight;
    }
    return vsum(error);
}

const term_kernels KERNEL_TABLE(term_kernels) = {add_column, add_tinted, round_terms};
