#include "view/comparison.h"

#include "cli/messages.h"

#include <float.h>
#include <stdlib.h>

constexpr double MAX_RELATIVE_ERROR = 1000; /* Beyond this, the reference counts as black. */

/* Black at 0, then blue, green, yellow and red in steps of 0.1. */
static bake_vec3 get_heatmap_color(float relative_error) {
    static const bake_vec3 ramp[] = {{0, 0, 0}, {0, 0.2F, 1}, {0, 0.8F, 0.2F}, {1, 0.9F, 0}, {1, 0, 0}};
    const float position = bake_clampf(10 * relative_error, 0, 3.999F);
    const bake_vec3 *low = &ramp[(int)position];
    return bake_add_scaled(*low, bake_sub(low[1], *low), position - floorf(position));
}

void compare_with_reference(render_context *context) {
    const bake_texture *reference = &context->assets->products[PRODUCT_RENDER].texture;
    const size_t width = reference->width, height = reference->height, pixel_count = width * height;
    const bake_vec3 *reference_pixels = (const bake_vec3 *)reference->texels;
    bake_vec3 *pixels = cli_allocate(pixel_count, sizeof *pixels);
    float *depths = cli_allocate(pixel_count, sizeof *depths);
    for (size_t y = 0; y < height; y++) {
        glReadPixels(0, (GLint)(height - 1 - y), (GLsizei)width, 1, GL_RGB, GL_FLOAT, pixels + y * width);
        glReadPixels(0, (GLint)(height - 1 - y), (GLsizei)width, 1, GL_DEPTH_COMPONENT, GL_FLOAT, depths + y * width);
    }
    size_t covered_count = 0;
    for (size_t i = 0; i < pixel_count; i++) covered_count += depths[i] < 1;
    float *errors = cli_allocate(pixel_count, sizeof *errors);
    double error_sum = 0, reference_sum = 0;
    for (size_t i = 0; i < pixel_count; i++) {
        const bool is_included = depths[i] < 1 || covered_count == 0;
        errors[i] = is_included ? bake_sum(bake_abs(bake_sub(pixels[i], reference_pixels[i]))) : 0;
        error_sum += errors[i];
        reference_sum += is_included ? bake_sum(reference_pixels[i]) : 0;
    }
    context->relative_error = error_sum > MAX_RELATIVE_ERROR * reference_sum ? INFINITY
                              : error_sum == 0                               ? 0
                                                                             : (float)(error_sum / reference_sum);

    const size_t split_column = (size_t)(state.split_position * (float)width);
    const float reference_mean =
        fmaxf((float)(reference_sum / (double)(covered_count ? covered_count : pixel_count)), FLT_MIN);
    for (size_t i = 0; i < pixel_count; i++) {
        if (state.comparison == COMPARE_ERROR) pixels[i] = get_heatmap_color(errors[i] / reference_mean);
        if (state.comparison == COMPARE_SPLIT && i % width >= split_column)
            pixels[i] = i % width == split_column && split_column ? bake_v3(0, 0, 0) : reference_pixels[i];
    }
    gl_upload_texture(&context->comparison_image,
                      &(bake_texture){(uint32_t)width, (uint32_t)height, 1, 1, 1, 3, &pixels->x});
    free(pixels);
    free(depths);
    free(errors);
}
