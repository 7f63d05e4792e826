#include "preview/display.h"

#include <bake/color.h>

#include "cli/messages.h"

#include "math/scalar.h"

#include <stdlib.h>

constexpr size_t GRID_SIZE = 24;
constexpr float MIDDLE_GRAY = 0.2F;
constexpr float MAX_HIGHLIGHT_STOPS = 3; /* Limits how much a bright window darkens a room. */

static float compute_cell_luminance(const bake_texture *image, size_t column, size_t row) {
    const bake_vec3 *pixels = (const bake_vec3 *)image->texels;
    double sum = 0, pixel_count = 0;
    for (size_t y = row * image->height / GRID_SIZE; y < (row + 1) * image->height / GRID_SIZE; y++)
        for (size_t x = column * image->width / GRID_SIZE; x < (column + 1) * image->width / GRID_SIZE; x++) {
            sum += bake_luminance(pixels[y * image->width + x]);
            pixel_count++;
        }
    return pixel_count > 0 ? (float)(sum / pixel_count) : 0;
}

/* Meters the means of a grid of cells, so that resolution and noise do not change the result. Black cells are empty
 * background and do not count. The mean lightness (the cube root of luminance) maps to MIDDLE_GRAY, unless the 95th
 * percentile would then exceed 1. */
float meter_exposure(const bake_texture *image) {
    float luminances[GRID_SIZE * GRID_SIZE], lightness_sum = 0;
    size_t count = 0;
    for (size_t i = 0; i < GRID_SIZE * GRID_SIZE; i++) {
        const float luminance = compute_cell_luminance(image, i % GRID_SIZE, i / GRID_SIZE);
        if (!(luminance > 0) || isinf(luminance)) continue;
        luminances[count++] = luminance;
        lightness_sum += cbrtf(luminance);
    }
    if (count == 0) return 0;
    qsort(luminances, count, sizeof *luminances, compare_floats);
    const float mean_stops = log2f(MIDDLE_GRAY) - 3 * log2f(lightness_sum / (float)count),
                highlight_stops = -log2f(luminances[count * 95 / 100]);
    return rintf(4 * bake_clampf(highlight_stops, mean_stops - MAX_HIGHLIGHT_STOPS, mean_stops)) / 4;
}

/* Matches bake_tone_map in shaders/display.glsl. */
static bake_vec3 apply_tone_map(bake_vec3 color) {
    const float knee = 0.6F, headroom = 1 - knee, peak = bake_largest(color);
    if (peak <= knee) return color;
    const float mapped_peak = 1 - headroom * headroom / (peak - knee + headroom), excess = peak - mapped_peak;
    const bake_vec3 hue = bake_scale(color, 1 / peak);
    return bake_scale(bake_add_scaled(hue, bake_sub(bake_v3(1, 1, 1), hue), excess / (excess + 5)), mapped_peak);
}

bake_bitmap create_display_bitmap(const bake_texture *image, float exposure, bool is_tone_mapped) {
    const size_t pixel_count = (size_t)image->width * image->height;
    const bake_bitmap bitmap = {image->width, image->height, cli_allocate(pixel_count, 4)};
    const float scale = exp2f(exposure);
    for (size_t i = 0; i < pixel_count; i++) {
        const bake_vec3 exposed = bake_scale(((const bake_vec3 *)image->texels)[i], scale),
                        color = is_tone_mapped ? apply_tone_map(exposed) : exposed;
        uint8_t *texel = bitmap.texels + 4 * i;
        texel[0] = bake_linear_to_srgb8(color.x);
        texel[1] = bake_linear_to_srgb8(color.y);
        texel[2] = bake_linear_to_srgb8(color.z);
        texel[3] = 255;
    }
    return bitmap;
}
