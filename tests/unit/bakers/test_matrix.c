#include "bakers/prt/decomposition.h"
#include "bakers/prt/matrix_kernels.h"
#include "support.h"

#include <math.h>

constexpr size_t CAPACITY = 4096;

static void fill_values(float *values, size_t count, float phase) {
    for (size_t i = 0; i < count; i++) values[i] = sinf(phase + 0.37F * (float)(i * i % 1013));
}

/* The sizes leave remainders for every vector width and tile size. */
TEST(matrix_products_equal_direct_sums) {
    static float a[CAPACITY], b[CAPACITY], result[CAPACITY];
    static const size_t sizes[][3] = {{1, 1, 1}, {7, 37, 5}, {33, 3, 49}, {16, 32, 64}};
    fill_values(a, CAPACITY, 1);
    fill_values(b, CAPACITY, 2);
    for (bake_simd limit = BAKE_SIMD_BEST; limit <= BAKE_SIMD_BASELINE; limit++) {
        const matrix_kernels *kernels = get_matrix_kernels(get_expected_simd_target(limit));
        for (size_t test = 0; test < 3 * (sizeof sizes / sizeof *sizes); test++) {
            const size_t rows = sizes[test / 3][0], columns = sizes[test / 3][1], inner = sizes[test / 3][2];
            const bool transposes_b = test % 3 == 0, transposes_a = test % 3 == 1;
            const matrix_product product = {rows, columns, inner, a, b, result};
            for (size_t i = 0; i < CAPACITY; i++) result[i] = 5;
            if (transposes_b)
                kernels->multiply_transposed(product);
            else
                kernels->multiply_add(product, transposes_a);
            for (size_t i = 0; i < rows * columns; i++) {
                const size_t row = i / columns, column = i % columns;
                double expected = transposes_b ? 0 : 5;
                for (size_t k = 0; k < inner; k++)
                    expected += a[transposes_a ? k * rows + row : row * inner + k] *
                                b[transposes_b ? column * inner + k : k * columns + column];
                assert_close(result[i], expected, 1e-4);
            }
            assert_close(result[rows * columns], 5, 0);
        }
    }
}

/* The matrix with 2 on its diagonal and -1 beside it has eigenvalues 2 - 2 cos(k pi / (order + 1)). */
TEST(eigenvectors_match_the_second_difference_matrix) {
    constexpr size_t order = 21;
    float matrix[order][order] = {}, eigenvalues[order];
    for (size_t i = 0; i < order; i++) {
        matrix[i][i] = 2;
        if (i > 0) matrix[i][i - 1] = matrix[i - 1][i] = -1;
    }
    compute_eigenvectors(select_simd_target(nullptr), &matrix[0][0], order, eigenvalues);
    for (size_t row = 0; row < order; row++) {
        const double frequency = (double)(order - row) * BAKE_PI / (order + 1);
        assert_close(eigenvalues[row], 2 - 2 * cos(frequency), 1e-4);
        double projection = 0;
        for (size_t i = 0; i < order; i++) projection += matrix[row][i] * sin((double)(i + 1) * frequency);
        assert_close(fabs(projection), sqrt((order + 1) / 2.0), 1e-3);
    }
}

TEST(orthonormalization_zeroes_dependent_rows) {
    float rows[3][3] = {{3, 4, 0}, {-6, -8, 0}, {3, 4, 2}};
    orthonormalize_rows(select_simd_target(nullptr), &rows[0][0], 3, 3);
    const float expected[3][3] = {{0.6F, 0.8F, 0}, {}, {0, 0, 1}};
    for (size_t i = 0; i < 9; i++) assert_close(rows[i / 3][i % 3], expected[i / 3][i % 3], 1e-5);
}

RUN_TESTS(T(matrix_products_equal_direct_sums), T(eigenvectors_match_the_second_difference_matrix),
          T(orthonormalization_zeroes_dependent_rows))
