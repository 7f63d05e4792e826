/* The BRDF tables' inner loop. */
#pragma once
#include "bakers/lut/brdf_quadrature.h"
#include "simd/dispatch.h"

typedef struct brdf_kernels {
    /* Writes the split sum's scale and bias for each n.v in `mu`. */
    void (*integrate_brdf)(const brdf_quadrature *quadrature, const float *mu, size_t count, float *scale, float *bias);
} brdf_kernels;

DECLARE_KERNELS(brdf_kernels)
