/* NDF evaluation for SIMD kernels. */
#pragma once
#include "microfacet/ndf.h"
#include "simd/vector.h"

/* Returns scale x D. */
static inline vfloat evaluate_scaled_ndf(const ndf_parameters *ndf, vfloat sine_squared, vfloat scale) {
    const float sharpness = 1 / (ndf->alpha * ndf->alpha);
    const vfloat base = 1 + sine_squared * (sharpness - 1);
    switch (ndf->lobe.kind) {
    case BAKE_LOBE_BECKMANN: {
        const vfloat secant_squared = 1 / vmax(1 - sine_squared, vsplat(1e-6F));
        return scale * vexp(-sharpness * sine_squared * secant_squared) * secant_squared * secant_squared;
    }
    case BAKE_LOBE_GTR:
        return scale * vexp(-ndf->lobe.gamma * vlog(base));
    case BAKE_LOBE_CHARLIE:
        return scale *
               vexp(0.5F / ndf->alpha * vlog(vmin(sine_squared * (1 / ndf->max_sine_squared) + 1e-30F, vsplat(1))));
    default:
        return scale / (base * base);
    }
}
