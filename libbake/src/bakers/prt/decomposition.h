/* Decompositions of small dense matrices. */
#pragma once
#include "simd/dispatch.h"

constexpr size_t MAX_EIGEN_ORDER = 56;

/* Makes the rows orthonormal. A row that depends linearly on the earlier ones becomes zero. */
void orthonormalize_rows(simd_target simd, float *rows, size_t row_count, size_t width);

/* Replaces a symmetric positive semidefinite matrix with its eigenvectors, one per row, in order of descending
 * eigenvalue. */
void compute_eigenvectors(simd_target simd, float *matrix, size_t order, float *eigenvalues);
