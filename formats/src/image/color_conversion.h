/* Converts the linear samples of a color_space to Rec. 709 RGB. */
#pragma once
#include <bake/vec3.h>

#include "image/image_decoder.h"

typedef struct color_conversion {
    bool is_luminance_chroma, has_matrix;
    bake_vec3 luminance_weights; /* Of the source's primaries. */
    bake_mat3 to_rec709;
} color_conversion;

/* Fails if the chromaticities are degenerate. */
bake_status init_color_conversion(const color_space *source, color_conversion *out, bake_error *error);

/* Converts the first three values of each pixel of `stride` floats. Colors outside the gamut become negative. */
void convert_colors(const color_conversion *conversion, float *pixels, size_t pixel_count, size_t stride);
