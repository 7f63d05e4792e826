#include "preview/landscape.h"

#include "cli/messages.h"
#include "cli/state.h"
#include "core/parallel.h"

static bake_vec3 mix_colors(bake_vec3 a, bake_vec3 b, float amount) {
    return bake_add_scaled(a, bake_sub(b, a), bake_clampf(amount, 0, 1));
}

/* A smooth pseudo-random sum of sines, in about [-1, 1]. */
static float evaluate_noise(float x, float y) {
    float sum = 0, frequency = 1;
    for (int octave = 0; octave < 6; octave++, frequency *= 1.9F) {
        const float angle = 2.4F * (float)octave, along = x * cosf(angle) + y * sinf(angle);
        sum += sinf(along * frequency + 2 * sum + angle) / (frequency + 1);
    }
    return sum;
}

static bake_vec3 evaluate_landscape(bake_vec3 d, bake_vec3 sun) {
    const bake_vec3 haze = {0.62F, 0.66F, 0.74F};
    const float ridge = 0.05F + 0.06F * evaluate_noise(5 * d.x, 5 * d.z);
    if (d.y < 0) {
        const float patches = 0.5F + 0.5F * evaluate_noise(2 * d.x / (d.y - 0.03F), 2 * d.z / (d.y - 0.03F));
        return mix_colors(mix_colors(bake_v3(0.10F, 0.13F, 0.04F), bake_v3(0.26F, 0.20F, 0.11F), patches), haze,
                          0.3F * expf(18 * d.y));
    }
    if (d.y < ridge) return mix_colors(bake_v3(0.26F, 0.31F, 0.32F), bake_v3(0.16F, 0.22F, 0.31F), d.y * 14);
    const bake_vec3 clear = mix_colors(bake_v3(0.10F, 0.22F, 0.56F), haze, expf(-5 * d.y));
    const float cloud = 2 * evaluate_noise(2.5F * d.x / (d.y + 0.2F), 4 * d.z / (d.y + 0.2F)) - 0.5F;
    const float aureole = expf(30 * (bake_dot(d, sun) - 1));
    return bake_add_scaled(mix_colors(clear, bake_v3(0.95F, 0.92F, 0.88F), cloud), bake_v3(1.6F, 1.3F, 0.9F), aureole);
}

static bake_vec3 get_sun_direction(void) {
    return bake_normalize(bake_v3(-0.6F, 0.65F, 0.5F));
}

static bake_status paint_row(void *user, size_t y, uint32_t, bake_error *) {
    const bake_environment *environment = user;
    bake_vec3 *row = (bake_vec3 *)environment->image.texels + y * environment->image.width;
    for (uint32_t x = 0; x < environment->image.width; x++)
        row[x] = evaluate_landscape(bake_environment_direction(environment, x, (uint32_t)y), get_sun_direction());
    return BAKE_OK;
}

/* The sun is half a degree wide, so at 512 rows it fills about one pixel, and is brighter than a half float can hold.
 */
bake_environment generate_landscape(uint32_t height) {
    bake_environment environment = {};
    cli_check(bake_texture_create(bake_image_shape(2 * height, height, 3), &environment.image, &cli.error), nullptr);
    cli_check(parallel_for(&cli.run, nullptr, height, paint_row, &environment, &cli.error), nullptr);
    const bake_vec3 sun = get_sun_direction(), irradiance = {6.8F, 6, 4.8F};
    const float pixel = (float)BAKE_PI / (float)height, polar = acosf(sun.y);
    bake_vec3 *texel = (bake_vec3 *)environment.image.texels + (size_t)(polar / pixel) * 2 * height +
                       (size_t)((float)height + atan2f(sun.z, sun.x) / pixel);
    *texel = bake_scale(irradiance, 1 / (pixel * pixel * sinf(polar)));
    return environment;
}
