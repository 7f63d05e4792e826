/* Bakes the transport matrix one row (vertex) at a time, and stores only the terms that quantize to a nonzero value. */
#include "bakers/mesh/vertex_lighting.h"
#include "bakers/wavelet/haar.h"
#include "bakers/wavelet/occluder_bvh.h"
#include "bakers/wavelet/rasterizer.h"
#include "bakers/wavelet/row.h"
#include "bakers/wavelet/transport_cache.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "core/shard.h"
#include "core/status.h"
#include "integrator/path_batch.h"
#include "integrator/path_integrator.h"
#include "math/sampling.h"
#include "math/scalar.h"
#include "raytrace/tracer.h"
#include "simd/dispatch.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct matrix_entry {
    uint32_t column;
    int32_t packed;
} matrix_entry;

/* A block is split into tasks, so that a small mesh uses every thread. The thread that completes its last task sorts
 * it. */
constexpr int ROWS_PER_TASK = 16;
constexpr int TASKS_PER_BLOCK = BAKE_WAVELET_BLOCK / ROWS_PER_TASK;

constexpr int DEFAULT_ROUND_SIZE = 512;

typedef struct pending_block {
    dynamic_array task_entries[TASKS_PER_BLOCK];
    atomic_uint finished_count;
} pending_block;

typedef struct wavelet_workspace {
    wavelet_row row;
    uint32_t column_offsets[MAX_ROW_TERMS + 3 * BOUNCE_TEXELS]; /* For each column. */
} wavelet_workspace;

typedef struct wavelet_job {
    const bake_wavelet_options *options;
    sample_budget budget;
    const bake_run *run;
    bake_wavelet *wavelet;
    path_integrator integrator;
    visibility_rasterizer rasterizer;
    transport_cache cache;
    ray *vertex_rays;
    pending_block *pending_blocks;
    wavelet_workspace *workspaces;
    path_batch *batches;
} wavelet_job;

static void compute_row(const wavelet_job *job, uint32_t vertex, wavelet_row *row, path_batch *paths) {
    const bake_wavelet *wavelet = job->wavelet;
    const ray *normal_ray = &job->vertex_rays[vertex];
    uint8_t coverage[BAKE_WAVELET_MAX_SIZE * BAKE_WAVELET_MAX_SIZE];
    bake_vec3 bounced[BOUNCE_TEXELS] = {};
    row->simd = job->rasterizer.simd;
    row->size = wavelet->size;
    row->normal = normal_ray->direction;
    row->irradiance = 0;
    row->visibility.count = row->bounces.count = 0;
    for (uint32_t face = 0; face < 6; face++)
        if (rasterize_visibility(&job->rasterizer, normal_ray, wavelet->size, face, coverage, bounced))
            add_visibility_terms(row, face, coverage);
    if (job->cache.records)
        gather_bounced_transport(&job->cache, normal_ray, row->irradiance,
                                 hash_pair(job->options->seed, wavelet->surface.twins[vertex]), job->run, paths,
                                 bounced);
    if (job->cache.records || job->rasterizer.occluders.translucent) add_bounce_terms(row, bounced);
    wavelet->errors[vertex] = approximate_row(row, job->options->error, &wavelet->steps[vertex]);
}

static bool append_entries(const term_list *terms, uint8_t row, dynamic_array *entries) {
    if (!reserve_items(entries, terms->count, sizeof(matrix_entry))) return false;
    for (uint32_t i = 0; i < terms->count; i++) {
        ((matrix_entry *)entries->items)[entries->count] =
            (matrix_entry){terms->columns[i], 256 * (int32_t)terms->values[i] + row};
        entries->count += terms->values[i] != 0;
    }
    return true;
}

/* A counting sort. */
static bool sort_by_column(const dynamic_array *task_entries, uint32_t column_limit, uint32_t *column_offsets,
                           bake_wavelet_block *block) {
    uint32_t used_count = 0;
    size_t entry_count = 0;
    memset(column_offsets, 0, column_limit * sizeof *column_offsets);
    for (const dynamic_array *entries = task_entries; entries < task_entries + TASKS_PER_BLOCK;
         entry_count += entries++->count)
        for (size_t i = 0; i < entries->count; i++)
            used_count += column_offsets[((const matrix_entry *)entries->items)[i].column]++ == 0;
    if (!bake_wavelet_block_create(used_count, entry_count, block)) return false;
    for (uint32_t column = 0, used = 0; column < column_limit; column++) {
        if (!column_offsets[column]) continue;
        block->columns[used] = column;
        block->starts[used + 1] = block->starts[used] + column_offsets[column];
        column_offsets[column] = block->starts[used++];
    }
    for (const dynamic_array *entries = task_entries; entries < task_entries + TASKS_PER_BLOCK; entries++)
        for (size_t i = 0; i < entries->count; i++) {
            const matrix_entry entry = ((const matrix_entry *)entries->items)[i];
            block->entries[column_offsets[entry.column]++] = entry.packed;
        }
    return true;
}

static void free_task_entries(pending_block *block) {
    for (size_t i = 0; i < TASKS_PER_BLOCK; i++) {
        free(block->task_entries[i].items);
        block->task_entries[i] = (dynamic_array){};
    }
}

static bake_status compute_rows_task(void *user, size_t item, uint32_t worker, bake_error *error) {
    const wavelet_job *job = user;
    wavelet_workspace *workspace = &job->workspaces[worker];
    pending_block *block = &job->pending_blocks[item / TASKS_PER_BLOCK];
    dynamic_array *entries = &block->task_entries[item % TASKS_PER_BLOCK];
    const uint32_t first = (uint32_t)item * ROWS_PER_TASK;
    for (uint32_t vertex = first; vertex < min_u32(first + ROWS_PER_TASK, job->wavelet->surface.vertex_count);
         vertex++) {
        compute_row(job, vertex, &workspace->row, &job->batches[worker]);
        if (!append_entries(&workspace->row.visibility, (uint8_t)vertex, entries) ||
            !append_entries(&workspace->row.bounces, (uint8_t)vertex, entries))
            return set_memory_error(error);
    }
    if (++block->finished_count < TASKS_PER_BLOCK) return BAKE_OK;
    const bool succeeded =
        sort_by_column(block->task_entries, bake_wavelet_term_count(job->wavelet->size) + 3 * BOUNCE_TEXELS,
                       workspace->column_offsets, &job->wavelet->blocks[item / TASKS_PER_BLOCK]);
    free_task_entries(block);
    return succeeded ? BAKE_OK : set_memory_error(error);
}

static bake_status compute_blocks(wavelet_job *job, const bake_scene *scene, const bake_run *run, bake_error *error) {
    bake_wavelet *wavelet = job->wavelet;
    const bake_surface *surface = &wavelet->surface;
    TRY(init_integrator(&job->integrator, scene, bake_surface_bounds(surface), job->options->bounce_limit, nullptr, run,
                        error));
    job->rasterizer = (visibility_rasterizer){.scene = &job->integrator.scene, .simd = select_simd_target(run)};
    TRY(build_occluder_bvhs(&job->integrator.scene, run, &job->rasterizer.occluders, error));
    const vertex_lighting_options lighting = {
        {job->options->sun, job->options->omits_constant_light, true}, job->budget, job->options->seed};
    TRY(compute_vertex_lighting(&job->integrator, surface, &lighting, run, &job->vertex_rays, &wavelet->constant_light,
                                error));
    job->workspaces = allocate_array(get_worker_count(run), sizeof(wavelet_workspace));
    job->batches = allocate_array(get_worker_count(run), sizeof(path_batch));
    wavelet->steps = allocate_array(surface->vertex_count, sizeof *wavelet->steps);
    wavelet->errors = allocate_array(surface->vertex_count, sizeof *wavelet->errors);
    wavelet->blocks = allocate_array(bake_wavelet_block_count(wavelet), sizeof *wavelet->blocks);
    job->pending_blocks = allocate_array(bake_wavelet_block_count(wavelet), sizeof *job->pending_blocks);
    if (!job->pending_blocks || !job->workspaces || !job->batches || !wavelet->steps || !wavelet->errors ||
        !wavelet->blocks)
        return set_memory_error(error);
    job->cache = (transport_cache){.integrator = &job->integrator, .rasterizer = &job->rasterizer};
    if (job->options->bounce_limit > 0)
        TRY(build_transport_cache(job->vertex_rays, surface->vertex_count, &job->budget, job->options->seed,
                                  job->batches, run, &job->cache, error));
    return parallel_for_shard(run, "baking", bake_wavelet_block_count(wavelet), TASKS_PER_BLOCK, compute_rows_task, job,
                              error);
}

bake_wavelet_options bake_wavelet_default_options(void) {
    return (bake_wavelet_options){.size = 64,
                                  .error = 0.01F,
                                  .bounce_limit = BAKE_BOUNCES_CONVERGED,
                                  .noise = DEFAULT_VERTEX_NOISE,
                                  .max_sample_count = DEFAULT_MAX_VERTEX_SAMPLES};
}

bake_status bake_wavelet_from_scene(const bake_scene *scene, const bake_wavelet_options *options, const bake_run *run,
                                    bake_wavelet *out, bake_error *error) {
    *out = (bake_wavelet){};
    TRY(check_wavelet_size(options->size, error));
    const sample_budget budget = {options->sample_count, options->noise, options->max_sample_count, DEFAULT_ROUND_SIZE};
    TRY(check_sample_budget(&budget, BAKE_WAVELET_MAX_SAMPLES, error));
    TRY(check_float_range("error", options->error, 0, 0.5F, error));
    TRY(bake_surface_from_scene(scene, &out->surface, error));
    out->size = options->size;
    wavelet_job job = {.options = options, .budget = budget, .run = run, .wavelet = out};
    const bake_status status = compute_blocks(&job, scene, run, error);
    for (uint32_t i = 0; job.pending_blocks && i < bake_wavelet_block_count(out); i++)
        free_task_entries(&job.pending_blocks[i]);
    free(job.pending_blocks);
    free_transport_cache(&job.cache);
    free_occluder_bvhs(&job.rasterizer.occluders);
    free_integrator(&job.integrator);
    free(job.vertex_rays);
    free(job.workspaces);
    free(job.batches);
    if (status != BAKE_OK) bake_wavelet_free(out);
    return status;
}
