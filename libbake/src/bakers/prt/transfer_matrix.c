#include "bakers/prt/transfer_matrix.h"

#include "bakers/prt/matrix_kernels.h"
#include "sh/sh_kernels.h"

#include <string.h>

static size_t get_row_count(const matrix_accumulator *sums) {
    return (size_t)sums->band_count * sums->band_count;
}

void reset_matrix_accumulator(matrix_accumulator *sums, simd_target simd, uint32_t band_count) {
    sums->simd = simd;
    sums->band_count = band_count;
    memset(sums->matrix, 0, bake_glossy_matrix_size(band_count) * sizeof(float));
}

void accumulate_direct_paths(matrix_accumulator *sums, const sphere_samples *primary_rays) {
    const size_t count = sums->path_count = primary_rays->count, rows = get_row_count(sums);
    get_sh_kernels(sums->simd)->evaluate_basis(primary_rays, sums->band_count, sums->primary_basis);
    memset(sums->row_indices, 0, sizeof sums->row_indices);
    sums->bounced_count = 0;

    /* Without colored glass, one channel serves for all three. */
    bool is_gray = true;
    for (size_t c = 1; c < 3; c++)
        is_gray &= memcmp(primary_rays->rgb[0], primary_rays->rgb[c], count * sizeof(float)) ==
                   0; /* NOLINT(bugprone-suspicious-memory-comparison) */
    float product[MAX_ROW_COUNT * MAX_ROW_COUNT];
    for (size_t c = 0; c < 3; c++) {
        for (size_t k = 0; k < rows && (c == 0 || !is_gray); k++) {
#pragma omp simd
            for (size_t i = 0; i < count; i++)
                sums->scratch[k * count + i] = sums->primary_basis[k * count + i] * primary_rays->rgb[c][i];
        }
        if (c == 0 || !is_gray)
            get_matrix_kernels(sums->simd)
                ->multiply_transposed((matrix_product){rows, rows, count, sums->primary_basis, sums->scratch, product});
        for (size_t i = 0; i < rows * rows; i++) sums->matrix[3 * i + c] += product[i];
    }
}

/* Only paths that bring bounced light get a row. */
static bake_vec3 *get_path_row(matrix_accumulator *sums, size_t path) {
    const size_t rows = get_row_count(sums);
    if (!sums->row_indices[path]) {
        for (size_t k = 0; k < rows; k++)
            sums->bounced_basis[sums->bounced_count * rows + k] = sums->primary_basis[k * sums->path_count + path];
        memset(sums->rows + sums->bounced_count * rows, 0, rows * sizeof *sums->rows);
        sums->row_indices[path] = (uint16_t)++sums->bounced_count;
    }
    return sums->rows + (sums->row_indices[path] - 1U) * rows;
}

void accumulate_cached_transfer(matrix_accumulator *sums, size_t path, bake_vec3 albedo, const bake_vec3 *transfer) {
    bake_vec3 *row = get_path_row(sums, path);
    for (size_t k = 0, count = get_row_count(sums); k < count; k++)
        row[k] = bake_add(row[k], bake_mul(albedo, transfer[k]));
}

void accumulate_bounced_paths(matrix_accumulator *sums, const sphere_samples *escapes, const uint32_t *sample_indices) {
    const size_t rows = get_row_count(sums);
    get_sh_kernels(sums->simd)->evaluate_basis(escapes, sums->band_count, sums->scratch);
    for (size_t i = 0; i < escapes->count; i++) {
        bake_vec3 *row = get_path_row(sums, sample_indices[i]);
        for (size_t k = 0; k < rows; k++)
            row[k] = bake_add_scaled(row[k], get_sample_value(escapes, i), sums->scratch[k * escapes->count + i]);
    }
}

void finish_path_batch(matrix_accumulator *sums) {
    const size_t rows = get_row_count(sums);
    get_matrix_kernels(sums->simd)
        ->multiply_add((matrix_product){rows, 3 * rows, sums->bounced_count, sums->bounced_basis, (float *)sums->rows,
                                        sums->matrix},
                       true);
}

float quantize_values(const float *values, size_t count, float limit, int16_t *out) {
    float max_magnitude = 0;
    for (size_t i = 0; i < count; i++) max_magnitude = bake_maxf(max_magnitude, fabsf(values[i]));
    const float scale = max_magnitude > 1e-30F ? limit / max_magnitude : 0;
    for (size_t i = 0; i < count; i++) out[i] = (int16_t)lrintf(values[i] * scale);
    return max_magnitude / limit;
}

void store_transfer_matrix(matrix_accumulator *sums, float scale, float diagonal, const bake_glossy *glossy,
                           uint32_t vertex) {
    const size_t size = bake_glossy_matrix_size(sums->band_count), count = get_row_count(sums);
    for (size_t i = 0; i < 3 * count; i++) sums->matrix[i / 3 * 3 * count + i] += diagonal / scale;
    glossy->scales[vertex] = scale * quantize_values(sums->matrix, size, INT16_MAX, glossy->values + vertex * size);
}
