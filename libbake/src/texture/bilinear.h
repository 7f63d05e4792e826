/* Bilinear texture filtering, inline for use in inner loops. */
#pragma once
#include <bake/texture.h>
#include <bake/vec3.h>

#include "math/scalar.h"

/* The two texels around a coordinate in [0, 1], with their weights. */
typedef struct linear_taps {
    uint32_t index[2];
    float weight[2];
} linear_taps;

static inline linear_taps get_linear_taps(float coordinate, uint32_t size) {
    const float position = bake_clampf(coordinate * (float)size - 0.5F, 0, (float)(size - 1));
    const uint32_t first = (uint32_t)position;
    const float fraction = position - (float)first;
    return (linear_taps){{first, min_u32(first + 1, size - 1)}, {1 - fraction, fraction}};
}

static inline void sample_bilinear(const bake_texture *texture, uint32_t channel_count, float u, float v,
                                   float *channels) {
    const linear_taps u_taps = get_linear_taps(u, texture->width), v_taps = get_linear_taps(v, texture->height);
    for (uint32_t channel = 0; channel < channel_count; channel++) {
        float sum = 0;
        for (int tap = 0; tap < 4; tap++) {
            const size_t texel = (size_t)v_taps.index[tap / 2] * texture->width + u_taps.index[tap % 2];
            sum += v_taps.weight[tap / 2] * u_taps.weight[tap % 2] * texture->texels[texel * channel_count + channel];
        }
        channels[channel] = sum;
    }
}
