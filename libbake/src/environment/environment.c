#include <bake/cube.h>

#include "environment/latlong.h"
#include "texture/cube.h"

bake_vec3 bake_environment_direction(const bake_environment *environment, uint32_t x, uint32_t y) {
    const double polar = BAKE_PI * (y + 0.5) / environment->image.height;
    const double azimuth = get_latlong_azimuth(environment, (x + 0.5) / environment->image.width);
    return bake_v3((float)(sin(polar) * cos(azimuth)), (float)cos(polar), (float)(sin(polar) * sin(azimuth)));
}

bake_status bake_environment_mirror(bake_environment *environment, bake_error *error) {
    const size_t width = environment->image.width;
    for (size_t y = 0; y < environment->image.height; y++) {
        bake_vec3 *row = get_rgb_texels(&environment->image) + y * width;
        for (size_t x = 0; x < width / 2; x++) {
            const bake_vec3 left = row[x];
            row[x] = row[width - 1 - x];
            row[width - 1 - x] = left;
        }
    }
    if (!environment->cube.texels) return BAKE_OK;
    return bake_cube_transform(&environment->cube, &(bake_mat3){{1, 0, 0}, {0, 1, 0}, {0, 0, -1}}, error);
}

void bake_image_expose(bake_texture *image, float gain, float limit) {
    bake_vec3 *pixels = get_rgb_texels(image);
    for (size_t i = 0, count = bake_texture_texel_count(image); i < count; i++)
        pixels[i] = bake_scale(pixels[i], bake_minf(limit / bake_largest(bake_abs(pixels[i])), gain));
}

void bake_environment_free(bake_environment *environment) {
    bake_texture_free(&environment->image);
    bake_texture_free(&environment->cube);
    environment->rotation = 0;
}
