/* One vertex's terms, and their non-linear approximation. */
#pragma once
#include <bake/wavelet.h>

#include "simd/dispatch.h"

constexpr int MAX_ROW_TERMS = 6 * BAKE_WAVELET_MAX_SIZE * BAKE_WAVELET_MAX_SIZE;

/* The nonzero terms. An error e in a sum changes irradiance / pi under a uniform environment by at most e x its weight.
 */
typedef struct term_list {
    uint32_t count;
    uint32_t columns[MAX_ROW_TERMS];
    float sums[MAX_ROW_TERMS]; /* Signed integrals over the face, whose area is 1. */
    float weights[MAX_ROW_TERMS];
    float values[MAX_ROW_TERMS]; /* The quantized sums, in steps. */
} term_list;

typedef struct wavelet_row {
    simd_target simd;
    uint32_t size;
    bake_vec3 normal;
    float irradiance; /* Irradiance / pi under a uniform environment of radiance 1. */
    term_list visibility, bounces;
} wavelet_row;

/* Both append to a row whose counts and irradiance start at 0. add_bounce_terms overwrites `cube`. */
void add_visibility_terms(wavelet_row *row, uint32_t face, const uint8_t *coverage);
void add_bounce_terms(wavelet_row *row, bake_vec3 *cube);

/* Sets the quantized values, many of them to 0, and returns the error bound relative to row->irradiance. */
float approximate_row(wavelet_row *row, float error, bake_wavelet_steps *steps);
