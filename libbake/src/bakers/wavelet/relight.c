/* The sparse matrix times the sparse light. */
#include "bakers/mesh/constant_light.h"
#include "bakers/wavelet/haar.h"
#include "bakers/wavelet/rasterizer.h"
#include "bakers/wavelet/term_kernels.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "core/status.h"
#include "math/scalar.h"
#include "simd/dispatch.h"

#include <stdlib.h>
#include <string.h>

/* The contribution of a unit entry in `column`: moments in channels 0 to 8, or bounced light in channels 9 to 11. */
typedef struct light_column {
    uint32_t column;
    bake_vec3 light[WAVELET_CHANNELS / 3 + 1];
} light_column;

typedef struct relight_job {
    const bake_wavelet *wavelet;
    simd_target simd;
    light_column *columns;
    size_t column_count;
    bake_vec3 *out;
} relight_job;

static void add_term(relight_job *job, const bake_light_term *term) {
    const float scale = (float)get_squares_per_face(term->index) / PI_F;
    const uint32_t term_count = bake_wavelet_term_count(job->wavelet->size);
    const bake_mat3 *m = &term->moments;
    if (term->index < term_count)
        job->columns[job->column_count++] =
            (light_column){term->index, {bake_scale(m->x, scale), bake_scale(m->y, scale), bake_scale(m->z, scale)}};
    const bake_vec3 e = bake_scale(term->energy, scale), colors[3] = {e, {e.x, 0, 0}, {0, 0, e.z}};
    for (uint32_t k = 0; k < 3 && term->index < BOUNCE_TEXELS; k++)
        job->columns[job->column_count++] = (light_column){term_count + 3 * term->index + k, {[3] = colors[k]}};
}

static int compare_columns(const void *a, const void *b) {
    const uint32_t first = ((const light_column *)a)->column, second = ((const light_column *)b)->column;
    return (first > second) - (first < second);
}

/* Returns the first index from `index` on whose column is at least `target`, which is usually close. */
static uint32_t seek_column(const bake_wavelet_block *block, uint32_t index, uint32_t target) {
    for (uint32_t stride = 256; stride > 0; stride /= 4)
        while (index + stride <= block->column_count && block->columns[index + stride - 1] < target) index += stride;
    return index;
}

static bake_status relight_block(void *user, size_t item, uint32_t, bake_error *) {
    const relight_job *job = user;
    const bake_wavelet *wavelet = job->wavelet;
    const bake_wavelet_block *block = &wavelet->blocks[item];
    alignas(64) float sums[BAKE_WAVELET_BLOCK][WAVELET_CHANNELS] = {};
    uint32_t index = 0;
    for (const light_column *entry = job->columns; entry < job->columns + job->column_count; entry++) {
        index = seek_column(block, index, entry->column);
        if (index == block->column_count) break;
        const uint32_t start = block->starts[index];
        if (block->columns[index] == entry->column)
            get_term_kernels(job->simd)->add_column(block->entries + start, block->starts[index + 1] - start,
                                                    &entry->light->x, sums[0]);
    }
    const uint32_t first = (uint32_t)item * BAKE_WAVELET_BLOCK;
    for (uint32_t vertex = first; vertex < min_u32(first + BAKE_WAVELET_BLOCK, wavelet->surface.vertex_count);
         vertex++) {
        struct {
            bake_mat3 moments;
            bake_vec3 bounces;
        } sum;
        memcpy(&sum, sums[vertex - first], sizeof sum);
        const bake_vec3 direct =
            bake_scale(bake_apply(&sum.moments, wavelet->surface.normals[vertex]), wavelet->steps[vertex].visibility);
        job->out[vertex] =
            bake_max(bake_add_scaled(direct, sum.bounces, wavelet->steps[vertex].bounces), bake_v3(0, 0, 0));
        job->out[vertex] = add_constant_light(job->out[vertex], wavelet->constant_light, vertex);
    }
    return BAKE_OK;
}

bake_status bake_wavelet_relight(const bake_wavelet *wavelet, const bake_wavelet_light *light, const bake_run *run,
                                 bake_vec3 *out, bake_error *error) {
    size_t coarse_count = 0;
    for (uint32_t i = 0; i < light->term_count; i++) coarse_count += light->terms[i].index < BOUNCE_TEXELS;
    relight_job job = {wavelet, select_simd_target(run),
                       allocate_array(light->term_count + 3 * coarse_count, sizeof(light_column)), 0, out};
    if (!job.columns) return set_memory_error(error);
    for (uint32_t i = 0; i < light->term_count; i++) add_term(&job, &light->terms[i]);
    qsort(job.columns, job.column_count, sizeof *job.columns, compare_columns);
    const bake_status status =
        parallel_for(run, nullptr, bake_wavelet_block_count(wavelet), relight_block, &job, error);
    free(job.columns);
    return status;
}
