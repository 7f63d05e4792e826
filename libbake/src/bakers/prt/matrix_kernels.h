/* Dense float matrix and vector products. Matrices are row-major without padding. */
#pragma once
#include "simd/dispatch.h"

typedef struct matrix_product {
    size_t row_count, column_count; /* Of the result. */
    size_t inner_count;
    const float *a, *b;
    float *result;
} matrix_product;

typedef struct matrix_kernels {
    /* result = a b', where b has column_count rows. */
    void (*multiply_transposed)(matrix_product product);

    /* result += a b or, if `transposes_a`, result += a' b. */
    void (*multiply_add)(matrix_product product, bool transposes_a);

    float (*compute_dot)(const float *a, const float *b, size_t count);

    /* sum += scale x values */
    void (*add_scaled)(float *sum, const float *values, float scale, size_t count);

    /* (a, b) = (cosine a - sine b, sine a + cosine b) */
    void (*rotate_pair)(float *a, float *b, float cosine, float sine, size_t count);
} matrix_kernels;

DECLARE_KERNELS(matrix_kernels)
