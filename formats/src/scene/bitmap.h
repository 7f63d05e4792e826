/* Operations on decoded textures. */
#pragma once
#include <bake/scene.h>

bool is_bitmap_opaque(const bake_bitmap *bitmap);

/* Box-filters the colors in linear light until neither side exceeds `max_size`. A reduced bitmap is opaque. */
bake_status reduce_bitmap(bake_bitmap *bitmap, uint32_t max_size, bake_error *error);

/* Allocates a bitmap with the size of the wider of two, either of which may be nullptr. */
bake_status create_merged_bitmap(const bake_bitmap *first, const bake_bitmap *second, bake_bitmap *out,
                                 bake_error *error);

/* Returns the texel of `source` nearest to texel `index` of `target`, or opaque white if `source` is nullptr. */
static inline const uint8_t *get_matching_texel(const bake_bitmap *source, const bake_bitmap *target, size_t index) {
    static const uint8_t white[4] = {255, 255, 255, 255};
    if (!source) return white;
    const size_t x = index % target->width * source->width / target->width,
                 y = index / target->width * source->height / target->height;
    return source->texels + 4 * (y * source->width + x);
}
