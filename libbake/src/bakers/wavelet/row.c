/* The error is bounded by the triangle inequality: the sum of each term's error times the cosine-weighted solid angle
 * of its support, so terms near the horizon are cheap to drop. Terms whose weighted magnitude is below a threshold are
 * dropped, and the rest are quantized with a step near it. The threshold is lowered until the bound is met. */
#include "bakers/wavelet/row.h"

#include "bakers/wavelet/haar.h"
#include "bakers/wavelet/occluder_node.h"
#include "bakers/wavelet/rasterizer.h"
#include "bakers/wavelet/term_kernels.h"
#include "math/scalar.h"
#include "texture/cube.h"

#include <string.h>

constexpr int TILE_SIZE = 8;

/* The initial threshold, in texels per unit of relative error. At an error of 1%, a wire that covers a tenth of a texel
 * keeps its shadow, however small its total solid angle. */
constexpr float INITIAL_THRESHOLD = 40.0F;

typedef struct face_job {
    wavelet_row *row;
    bake_vec3 normal; /* In the face's axes. */
} face_job;

/* The solid angle of a unit of face area is 4 / |p|^3 at p = (u, v, 1), and light is irradiance / pi. */
static inline float compute_error_weight(haar_support support, const bake_vec3 *normal) {
    const float half = 1 / (float)support.resolution, u = (float)(2 * support.x + 1) * half - 1,
                v = (float)(2 * support.y + 1) * half - 1;
    const float squared = 1 + u * u + v * v;
    if (!normal) return 4 / (PI_F * squared * sqrtf(squared));
    const float height = normal->x * u + normal->y * v + normal->z,
                tilt = half * half * (normal->x * normal->x + normal->y * normal->y) / 3;
    return 4 * sqrtf(height * height + tilt) / (PI_F * squared * squared);
}

static void add_term(term_list *terms, uint32_t column, float sum, float weight) {
    terms->columns[terms->count] = column;
    terms->sums[terms->count] = sum;
    terms->weights[terms->count] = weight;
    terms->count += sum != 0;
}

static inline void emit_visibility_terms(void *user, haar_support support, const float *sums) {
    const face_job *job = user;
    if (sums[0] == 0 && sums[1] == 0 && sums[2] == 0) return;
    const float weight = compute_error_weight(support, &job->normal);
    for (uint32_t k = 0; k < 3; k++) add_term(&job->row->visibility, get_first_term(support) + k, sums[k], weight);
}

/* Most tiles are fully visible or fully occluded, and have no detail terms. */
static float transform_tile(face_job *job, const uint8_t *corner, haar_support support) {
    const size_t size = job->row->size;
    const float unit = 1 / (float)(SAMPLES_PER_TEXEL * size * size);
    uint64_t differences = 0;
    for (size_t y = 0; y < TILE_SIZE; y++) {
        uint64_t texels;
        memcpy(&texels, corner + y * size, sizeof texels);
        differences |= texels ^ corner[0] * 0x0101010101010101U;
    }
    if (!differences) return (float)corner[0] * unit * TILE_SIZE * TILE_SIZE;
    float texels[TILE_SIZE][TILE_SIZE];
    for (size_t y = 0; y < TILE_SIZE; y++)
        for (size_t x = 0; x < TILE_SIZE; x++) texels[y][x] = (float)corner[y * size + x] * unit;
    haar_transform(texels[0], TILE_SIZE, 1, support, emit_visibility_terms, job);
    return texels[0][0];
}

void add_visibility_terms(wavelet_row *row, uint32_t face, const uint8_t *coverage) {
    const bake_mat3 *axes = get_face_axes(face);
    face_job job = {row, bake_apply_transposed(axes, row->normal)};
    const uint32_t side = row->size / TILE_SIZE;
    float tiles[BAKE_WAVELET_MAX_SIZE * BAKE_WAVELET_MAX_SIZE / (TILE_SIZE * TILE_SIZE)] = {};
    for (uint32_t y = 0; y < side; y++)
        for (uint32_t x = 0; x < side; x++) {
            const haar_support support = {side, face, x, y};
            const float sum = tiles[y * side + x] =
                transform_tile(&job, coverage + (size_t)TILE_SIZE * (y * row->size + x), support);
            if (sum > 0) row->irradiance += sum * compute_error_weight(support, &job.normal);
        }
    const haar_support root = {1, face, 0, 0};
    haar_transform(tiles, side, 1, root, emit_visibility_terms, &job);
    add_term(&row->visibility, face, tiles[0], compute_error_weight(root, &job.normal));
}

static void add_color(wavelet_row *row, uint32_t term, const float *rgb, float weight) {
    const uint32_t first = bake_wavelet_term_count(row->size) + 3 * term;
    add_term(&row->bounces, first, rgb[1], weight);
    add_term(&row->bounces, first + 1, rgb[0] - rgb[1], weight / 3);
    add_term(&row->bounces, first + 2, rgb[2] - rgb[1], weight / 3);
}

static void emit_bounce_terms(void *user, haar_support support, const float *sums) {
    for (uint32_t k = 0; k < 3; k++)
        add_color(user, get_first_term(support) + k, sums + (size_t)3 * k, compute_error_weight(support, nullptr));
}

void add_bounce_terms(wavelet_row *row, bake_vec3 *cube) {
    constexpr int FACE_TEXELS = BOUNCE_SIZE * BOUNCE_SIZE;
    for (uint32_t face = 0; face < 6; face++, cube += FACE_TEXELS) {
        for (uint32_t i = 0; i < FACE_TEXELS; i++) {
            cube[i] = bake_scale(cube[i], 1.0F / FACE_TEXELS);
            row->irradiance +=
                bake_sum(cube[i]) / 3 *
                compute_error_weight((haar_support){BOUNCE_SIZE, face, i % BOUNCE_SIZE, i / BOUNCE_SIZE}, nullptr);
        }
        const haar_support root = {1, face, 0, 0};
        haar_transform((float *)cube, BOUNCE_SIZE, 3, root, emit_bounce_terms, row);
        add_color(row, face, (float *)cube, compute_error_weight(root, nullptr));
    }
}

/* The step is `min_step` times a power of two, which often represents sums of sample counts exactly. Returns the error
 * bound. */
static float quantize_terms(simd_target simd, term_list *terms, float threshold, float min_step, float budget,
                            float *step) {
    float max_magnitude = 0, error;
    for (uint32_t i = 0; i < terms->count; i++) max_magnitude = bake_maxf(max_magnitude, fabsf(terms->sums[i]));
    while (terms->count % 16) {
        terms->weights[terms->count] = 0;
        terms->sums[terms->count++] = 0;
    }
    while (min_step * BAKE_WAVELET_MAX_VALUE < max_magnitude) min_step *= 2;
    for (;; threshold = threshold > min_step / 64 ? 0.8F * threshold : 0) {
        for (*step = min_step; *step < 1.5F * threshold;) *step *= 2;
        error = get_term_kernels(simd)->round_terms(terms->sums, terms->weights, terms->count, threshold, *step,
                                                    terms->values);
        if (error <= budget || threshold == 0) return error;
    }
}

float approximate_row(wavelet_row *row, float error, bake_wavelet_steps *steps) {
    const float texel = 1 / (float)(row->size * row->size), budget = error * row->irradiance;
    *steps = (bake_wavelet_steps){0, 0};
    if (!(row->irradiance > 1e-20F)) {
        row->visibility.count = row->bounces.count = 0;
        return 0;
    }
    float total_error =
        quantize_terms(row->simd, &row->visibility, INITIAL_THRESHOLD * error * texel, texel / SAMPLES_PER_TEXEL,
                       row->bounces.count ? budget * 0.6F : budget, &steps->visibility);
    if (row->bounces.count)
        total_error += quantize_terms(row->simd, &row->bounces, budget / 64, exp2f(floorf(log2f(row->irradiance)) - 18),
                                      budget - total_error, &steps->bounces);
    return total_error / row->irradiance;
}
