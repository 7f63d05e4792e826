/* A lookup table that decodes 8-bit sRGB. */
#pragma once
#include <bake/color.h>

typedef struct srgb_table {
    float linear[256];
} srgb_table;

static inline void init_srgb_table(srgb_table *out) {
    for (int i = 0; i < 256; i++) out->linear[i] = bake_srgb_to_linear((float)i / 255);
}

static inline bake_vec3 decode_srgb_texel(const srgb_table *table, const uint8_t rgb[3]) {
    return bake_v3(table->linear[rgb[0]], table->linear[rgb[1]], table->linear[rgb[2]]);
}
