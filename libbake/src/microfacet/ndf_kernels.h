/* NDF evaluation over arrays. */
#pragma once
#include "microfacet/ndf.h"
#include "simd/dispatch.h"

typedef struct ndf_kernels {
    /* Writes D for each sin^2 of the angle between the normal and the half vector. */
    void (*evaluate_ndf_array)(const ndf_parameters *ndf, const float *sines_squared, size_t count, float *values);
} ndf_kernels;

DECLARE_KERNELS(ndf_kernels)
