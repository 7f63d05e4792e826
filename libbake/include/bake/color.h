/* The sRGB transfer curve (IEC 61966-2-1). */
#pragma once
#include <bake/vec3.h>

#include <stdint.h>

static inline float bake_srgb_to_linear(float encoded) {
    return encoded <= 0.04045F ? encoded / 12.92F : powf((encoded + 0.055F) / 1.055F, 2.4F);
}

/* Clamps to [0, 1] first. */
static inline uint8_t bake_linear_to_srgb8(float linear) {
    const float clamped = bake_clampf(linear, 0, 1);
    return (uint8_t)lrintf(255 *
                           (clamped <= 0.0031308F ? clamped * 12.92F : 1.055F * powf(clamped, 1 / 2.4F) - 0.055F));
}

static inline float bake_luminance(bake_vec3 linear) {
    return bake_dot(linear, bake_v3(0.2126F, 0.7152F, 0.0722F));
}
