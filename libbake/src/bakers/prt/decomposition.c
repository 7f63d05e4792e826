#include "bakers/prt/decomposition.h"

#include "bakers/prt/matrix_kernels.h"

#include <math.h>
#include <string.h>

/* Gram-Schmidt, twice per row. If the second pass still removes most of a row, only rounding error was left. */
void orthonormalize_rows(simd_target simd, float *rows, size_t row_count, size_t width) {
    const matrix_kernels *kernels = get_matrix_kernels(simd);
    for (size_t i = 0; i < row_count; i++) {
        float *row = rows + i * width, squared_norms[2];
        for (size_t pass = 0; pass < 2; pass++) {
            for (size_t j = 0; j < i; j++)
                kernels->add_scaled(row, rows + j * width, -kernels->compute_dot(row, rows + j * width, width), width);
            squared_norms[pass] = kernels->compute_dot(row, row, width);
        }
        const float scale = squared_norms[1] > squared_norms[0] / 4 + 1e-30F ? 1 / sqrtf(squared_norms[1]) : 0;
        for (size_t k = 0; k < width; k++) row[k] *= scale;
    }
}

/* Rotates rows a and b so that their first `order` elements become orthogonal. Returns false if they already are. */
static bool orthogonalize_pair(const matrix_kernels *kernels, float *a, float *b, size_t order) {
    const double aa = kernels->compute_dot(a, a, order), bb = kernels->compute_dot(b, b, order),
                 ab = kernels->compute_dot(a, b, order);
    if (ab * ab <= 1e-10 * aa * bb + 1e-60) return false;
    const double cotangent = (bb - aa) / (2 * ab); /* Of twice the angle. */
    const double tangent = copysign(1, cotangent) / (fabs(cotangent) + sqrt(1 + cotangent * cotangent));
    const double cosine = 1 / sqrt(1 + tangent * tangent);
    kernels->rotate_pair(a, b, (float)cosine, (float)(cosine * tangent), 2 * order);
    return true;
}

/* The one-sided Jacobi method (Hestenes 1958). Rotations turn [M | I] into [V M | V], where the rows of V M are
 * orthogonal. Their norms are then the eigenvalues, and the rows of V the eigenvectors. */
void compute_eigenvectors(simd_target simd, float *matrix, size_t order, float *eigenvalues) {
    constexpr int MAX_SWEEP_COUNT = 16;
    const matrix_kernels *kernels = get_matrix_kernels(simd);
    float rows[MAX_EIGEN_ORDER][2 * MAX_EIGEN_ORDER] = {}, norms[MAX_EIGEN_ORDER];
    for (size_t i = 0; i < order; i++) {
        memcpy(rows[i], matrix + i * order, order * sizeof *matrix);
        rows[i][order + i] = 1;
    }
    bool has_rotated = true;
    for (int sweep = 0; sweep < MAX_SWEEP_COUNT && has_rotated; sweep++) {
        has_rotated = false;
        for (size_t i = 0; i < order; i++)
            for (size_t j = i + 1; j < order; j++) has_rotated |= orthogonalize_pair(kernels, rows[i], rows[j], order);
    }
    for (size_t i = 0; i < order; i++) norms[i] = sqrtf(kernels->compute_dot(rows[i], rows[i], order));
    for (size_t i = 0; i < order; i++) {
        size_t rank = 0;
        for (size_t j = 0; j < order; j++) rank += norms[j] > norms[i] || (norms[j] == norms[i] && j < i);
        eigenvalues[rank] = norms[i];
        memcpy(matrix + rank * order, rows[i] + order, order * sizeof *matrix);
    }
}
