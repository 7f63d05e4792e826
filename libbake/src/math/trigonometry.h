/* Fast trigonometry with angles in turns (1 turn = 2 pi), for the bounce loop, where libm calls cost as much as the
 * rays. These are branchless Chebyshev approximations with errors below 3e-7. */
#pragma once
#include <bake/vec3.h>

/* For turns in [-2, 2]. */
static inline float cos_turns(float turns) {
    const float x = 0.25F - fabsf(turns - (float)((int)(turns + 2.5F) - 2)), s = x * x;
    return x * (6.28318528F + s * (-41.3416806F + s * (81.6024764F + s * (-76.5811726F + s * 39.7598271F))));
}

static inline float sin_turns(float turns) {
    return cos_turns(turns - 0.25F);
}

/* atan2(y, x) over 2 pi. */
static inline float atan2_turns(float y, float x) {
    const float rise = fabsf(y), run = fabsf(x), ratio = bake_minf(rise, run) / (bake_maxf(rise, run) + 1e-30F),
                s = ratio * ratio;
    const float octant_angle =
        ratio * (0.15915482F +
                 s * (-0.0530394639F +
                      s * (0.0316273344F +
                           s * (-0.0214029404F + s * (0.0132299859F + s * (-0.0057869423F + s * 0.00121727333F))))));
    const float acute = 0.125F + copysignf(0.125F - octant_angle, rise - run);
    return copysignf(0.25F - copysignf(0.25F - acute, x), y);
}
