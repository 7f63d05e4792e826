/* Both matrix products keep a tile of 12 vector sums in registers. Tiles that cross the result's edge repeat its last
 * row or column, and discard those sums. */
#include "bakers/prt/matrix_kernels.h"

#include "simd/vector.h"

static inline size_t min_size(size_t a, size_t b) {
    return a < b ? a : b;
}

constexpr size_t DOT_ROWS = 4;
constexpr size_t DOT_COLUMNS = 3;

[[gnu::always_inline]] static inline void accumulate_dots(const float *const *a, const float *const *b, size_t first,
                                                          size_t available, vfloat (*sums)[DOT_COLUMNS]) {
    vfloat columns[DOT_COLUMNS];
    for (size_t j = 0; j < DOT_COLUMNS; j++) columns[j] = vload_partial(b[j] + first, available);
#pragma GCC unroll 4
    for (size_t i = 0; i < DOT_ROWS; i++) {
        const vfloat row = vload_partial(a[i] + first, available);
        for (size_t j = 0; j < DOT_COLUMNS; j++) sums[i][j] += row * columns[j];
    }
}

static void multiply_transposed(matrix_product p) {
    for (size_t column = 0; column < p.column_count; column += DOT_COLUMNS)
        for (size_t row = 0; row < p.row_count; row += DOT_ROWS) {
            const float *a[DOT_ROWS], *b[DOT_COLUMNS];
            for (size_t i = 0; i < DOT_ROWS; i++) a[i] = p.a + min_size(row + i, p.row_count - 1) * p.inner_count;
            for (size_t j = 0; j < DOT_COLUMNS; j++)
                b[j] = p.b + min_size(column + j, p.column_count - 1) * p.inner_count;
            vfloat sums[DOT_ROWS][DOT_COLUMNS] = {};
            size_t k = 0;
            for (; k + LANES <= p.inner_count; k += LANES) accumulate_dots(a, b, k, LANES, sums);
            if (k < p.inner_count) accumulate_dots(a, b, k, p.inner_count - k, sums);
#pragma GCC unroll 12
            for (size_t n = 0; n < DOT_ROWS * DOT_COLUMNS; n++) {
                const size_t i = n / DOT_COLUMNS, j = n % DOT_COLUMNS;
                if (row + i < p.row_count && column + j < p.column_count)
                    p.result[(row + i) * p.column_count + column + j] = vsum(sums[i][j]);
            }
        }
}

constexpr size_t TILE_ROWS = 6;
constexpr size_t PANEL_DEPTH = 64;

/* Adds the product of `depth` columns of a, from column `first`, and a panel of b that is two vectors wide. */
static inline void add_panel_product(const matrix_product *p, bool transposes_a, size_t first, size_t depth,
                                     size_t column, vfloat (*panel)[2]) {
    const size_t row_stride = transposes_a ? 1 : p->inner_count, inner_stride = transposes_a ? p->row_count : 1;
    const size_t width = p->column_count - column;
    for (size_t row = 0; row < p->row_count; row += TILE_ROWS) {
        const float *a[TILE_ROWS];
        for (size_t i = 0; i < TILE_ROWS; i++)
            a[i] = p->a + min_size(row + i, p->row_count - 1) * row_stride + first * inner_stride;
        vfloat sums[TILE_ROWS][2] = {};
        for (size_t k = 0; k < depth; k++)
            for (size_t i = 0; i < TILE_ROWS; i++)
                for (size_t j = 0; j < 2; j++) sums[i][j] += a[i][k * inner_stride] * panel[k][j];
#pragma GCC unroll 12
        for (size_t n = 0; n < 2 * TILE_ROWS; n++) {
            const size_t i = n / 2, offset = n % 2 * LANES;
            if (row + i >= p->row_count || offset >= width) continue;
            float *result = p->result + (row + i) * p->column_count + column + offset;
            vstore_partial(result, width - offset, vload_partial(result, width - offset) + sums[i][n % 2]);
        }
    }
}

static void multiply_add(matrix_product p, bool transposes_a) {
    for (size_t first = 0; first < p.inner_count; first += PANEL_DEPTH)
        for (size_t column = 0; column < p.column_count; column += (size_t)2 * LANES) {
            const size_t depth = min_size(p.inner_count - first, PANEL_DEPTH), width = p.column_count - column;
            vfloat panel[PANEL_DEPTH][2];
            for (size_t k = 0; k < depth; k++) {
                const float *b = p.b + (first + k) * p.column_count + column;
                panel[k][0] = vload_partial(b, width);
                panel[k][1] = width > LANES ? vload_partial(b + LANES, width - LANES) : vsplat(0);
            }
            add_panel_product(&p, transposes_a, first, depth, column, panel);
        }
}

static float compute_dot(const float *a, const float *b, size_t count) {
    vfloat sum = vsplat(0);
    for (size_t i = 0; i < count; i += LANES) sum += vload_partial(a + i, count - i) * vload_partial(b + i, count - i);
    return vsum(sum);
}

static void add_scaled(float *sum, const float *values, float scale, size_t count) {
    for (size_t i = 0; i < count; i++) sum[i] += scale * values[i];
}

static void rotate_pair(float *a, float *b, float cosine, float sine, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const float rotated = cosine * a[i] - sine * b[i];
        b[i] = sine * a[i] + cosine * b[i];
        a[i] = rotated;
    }
}

const matrix_kernels KERNEL_TABLE(matrix_kernels) = {multiply_transposed, multiply_add, compute_dot, add_scaled,
                                                     rotate_pair};
