#include <bake/color.h>
#include <bake/prefilter.h>
#include <bake/sh.h>

#include "core/status.h"
#include "texture/cube.h"

constexpr int CUBE_SIZE = 15; /* Odd, so that the axes are among the normals. */

bake_status bake_sh_irradiance_error(const bake_sh *radiance, const bake_environment *environment, const bake_run *run,
                                     bake_sh_error *out, bake_error *error) {
    bake_texture exact;
    *out = (bake_sh_error){};
    TRY(bake_irradiance(environment, CUBE_SIZE, run, &exact, error));
    bake_sh irradiance = *radiance;
    bake_sh_convolve_cosine(&irradiance);
    double squares = 0, worst = 0, sum = 0, area = 0;
    for (size_t i = 0; i < bake_texture_texel_count(&exact); i++) {
        const bake_vec3 direction = get_cube_texel_direction(CUBE_SIZE, i), reference = get_rgb_texels(&exact)[i];
        const bake_vec3 shaded = bake_max(bake_sh_evaluate(&irradiance, bake_normalize(direction)), bake_v3(0, 0, 0));
        const double solid_angle = pow(bake_length(direction), -3),
                     difference = bake_luminance(bake_abs(bake_sub(shaded, reference)));
        squares += solid_angle * difference * difference;
        sum += solid_angle * bake_luminance(reference);
        area += solid_angle;
        worst = fmax(worst, difference);
    }
    if (sum > 0) *out = (bake_sh_error){(float)(sqrt(squares * area) / sum), (float)(worst * area / sum)};
    bake_texture_free(&exact);
    return BAKE_OK;
}
