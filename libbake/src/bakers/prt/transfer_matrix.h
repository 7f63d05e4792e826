/* Accumulates a glossy transfer matrix: the sum over paths of the outer product of Y(primary ray) and the path's
 * transfer vector. */
#pragma once
#include <bake/prt.h>

#include "integrator/path_batch.h"
#include "simd/dispatch.h"
#include "simd/sphere_samples.h"

constexpr int MAX_ROW_COUNT = BAKE_GLOSSY_MAX_BANDS * BAKE_GLOSSY_MAX_BANDS;

typedef struct matrix_accumulator {
    simd_target simd;
    uint32_t band_count;
    size_t path_count, bounced_count;
    float matrix[3 * MAX_ROW_COUNT * MAX_ROW_COUNT];
    float primary_basis[MAX_ROW_COUNT * PATH_BATCH_SIZE],
        scratch[MAX_ROW_COUNT * PATH_BATCH_SIZE]; /* By coefficient. */
    uint16_t row_indices[PATH_BATCH_SIZE]; /* For each path, 1 + its row in `bounced_basis` and `rows`, or 0 if it has
                                              none. */
    float bounced_basis[PATH_BATCH_SIZE * MAX_ROW_COUNT];
    bake_vec3 rows[PATH_BATCH_SIZE * MAX_ROW_COUNT];
} matrix_accumulator;

void reset_matrix_accumulator(matrix_accumulator *sums, simd_target simd, uint32_t band_count);

/* For each batch, call these in order. The values of `primary_rays` are their direct transmittances. `sample_indices`
 * gives the primary ray of each escaped path. The second and third may be repeated, with up to PATH_BATCH_SIZE escapes.
 */
void accumulate_direct_paths(matrix_accumulator *sums, const sphere_samples *primary_rays);
void accumulate_cached_transfer(matrix_accumulator *sums, size_t path, bake_vec3 albedo, const bake_vec3 *transfer);
void accumulate_bounced_paths(matrix_accumulator *sums, const sphere_samples *escapes, const uint32_t *sample_indices);
void finish_path_batch(matrix_accumulator *sums);

/* Stores sum x `scale` + identity x `diagonal`. */
void store_transfer_matrix(matrix_accumulator *sums, float scale, float diagonal, const bake_glossy *glossy,
                           uint32_t vertex);

/* Quantizes `count` values to integers in [-limit, limit], and returns the step.  */
float quantize_values(const float *values, size_t count, float limit, int16_t *out);
