/* The SH basis of a probe. */
#pragma once
#include "bakers/probes/grid.h"
#include "sh/sh_kernels.h"

typedef struct sh_basis {
    float values[MAX_COEFFICIENTS];
} sh_basis;

/* Returns the basis functions in a unit direction, with bands 1 and 2 multiplied by their factors. */
static inline sh_basis evaluate_scaled_basis(bake_vec3 direction, uint32_t band_count, float linear_factor,
                                             float quadratic_factor) {
    float storage[FLOATS_PER_SAMPLE];
    sphere_samples sample = init_samples(storage, 1);
    append_sample(&sample, direction, bake_v3(1, 1, 1));
    sh_basis basis = {};
    get_sh_kernels(select_simd_target(nullptr))->evaluate_basis(&sample, band_count, basis.values);
    for (uint32_t i = 1; i < MAX_COEFFICIENTS; i++) basis.values[i] *= i < 4 ? linear_factor : quadratic_factor;
    return basis;
}
