/* The SH basis, over arrays of directions. */
#pragma once
#include "simd/dispatch.h"
#include "simd/sphere_samples.h"

typedef struct sh_kernels {
    /* Sets coefficients[k] to the sum over the samples of value x basis function k. */
    void (*project_sh)(const sphere_samples *samples, uint32_t band_count, bake_vec3 *coefficients);

    /* Sets each sample's value to that of the SH function in its direction. */
    void (*evaluate_sh)(const bake_vec3 *coefficients, uint32_t band_count, const sphere_samples *samples);

    /* Writes basis function k at sample i to basis[k * samples->count + i]. Sample values are not read. */
    void (*evaluate_basis)(const sphere_samples *samples, uint32_t band_count, float *basis);

    /* Returns the per-channel dot product of two arrays of `count` RGB triples. */
    bake_vec3 (*dot_rgb)(const float *pixels, const float *weights, size_t count);
} sh_kernels;

DECLARE_KERNELS(sh_kernels)
