#include "scene/bitmap.h"

#include <bake/color.h>

#include "core/memory.h"
#include "core/status.h"
#include "math/scalar.h"
#include "texture/srgb_table.h"

#include <stdlib.h>

bool is_bitmap_opaque(const bake_bitmap *bitmap) {
    uint8_t alpha = 255;
    for (size_t i = 0, count = (size_t)bitmap->width * bitmap->height; i < count; i++)
        alpha &= bitmap->texels[4 * i + 3];
    return alpha == 255;
}

bake_status reduce_bitmap(bake_bitmap *bitmap, uint32_t max_size, bake_error *error) {
    constexpr uint32_t LINEAR_MAX = 16383; /* Enough steps for every sRGB value to survive the round trip. */
    const size_t width = min_u32(bitmap->width, max_size), height = min_u32(bitmap->height, max_size);
    if (width == bitmap->width && height == bitmap->height) return BAKE_OK;
    uint8_t *texels = allocate_array(width * height, 4), encoded[LINEAR_MAX + 1];
    if (!texels) return set_memory_error(error);
    srgb_table srgb;
    init_srgb_table(&srgb);
    uint32_t decoded[256];
    for (int i = 0; i < 256; i++) decoded[i] = (uint32_t)lrintf(LINEAR_MAX * srgb.linear[i]);
    for (uint32_t i = 0; i <= LINEAR_MAX; i++) encoded[i] = bake_linear_to_srgb8((float)i / LINEAR_MAX);
    for (size_t y = 0; y < height; y++) {
        const size_t top = y * bitmap->height / height, bottom = (y + 1) * bitmap->height / height;
        for (size_t x = 0, left = 0; x < width; x++) {
            const size_t right = (uint32_t)((x + 1) * bitmap->width) / (uint32_t)width;
            uint32_t sums[3] = {};
            for (size_t row = top; row < bottom; row++)
                for (const uint8_t *texel = bitmap->texels + 4 * (row * bitmap->width + left),
                                   *end = texel + 4 * (right - left);
                     texel < end; texel += 4)
                    for (int c = 0; c < 3; c++) sums[c] += decoded[texel[c]];
            const float weight = 1 / (float)((bottom - top) * (right - left));
            uint8_t *out = texels + 4 * (y * width + x);
            for (int c = 0; c < 3; c++) out[c] = encoded[(uint32_t)((float)sums[c] * weight)];
            out[3] = 255;
            left = right;
        }
    }
    free(bitmap->texels);
    *bitmap = (bake_bitmap){(uint32_t)width, (uint32_t)height, texels};
    return BAKE_OK;
}

bake_status create_merged_bitmap(const bake_bitmap *first, const bake_bitmap *second, bake_bitmap *out,
                                 bake_error *error) {
    *out =
        !first || (second && second->width > first->width) ? second ? *second : (bake_bitmap){1, 1, nullptr} : *first;
    out->texels = allocate_array((size_t)out->width * out->height, 4);
    return out->texels ? BAKE_OK : set_memory_error(error);
}
