/* Precomputed radiance transfer by path tracing. vertex_transfer.c has the estimator.
 *
 * Bounces cause most of the noise and half of the cost. So a low-sample pre-pass bakes every vertex with one bounce
 * fewer, and a primary ray of the main pass that hits finely tessellated geometry ends with the nearest vertex's
 * pre-pass transfer. Without a bounce limit, so does any later ray. On coarse geometry, as in a level, cache records
 * take the place of the vertices in the pre-pass. */
#include "bakers/mesh/vertex_lighting.h"
#include "bakers/prt/vertex_transfer.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "core/shard.h"
#include "core/status.h"
#include "geometry/twins.h"
#include "integrator/guide_search.h"
#include "integrator/light_sources.h"
#include "integrator/record_placement.h"
#include "math/sampling.h"
#include "math/scalar.h"
#include "raytrace/ray_queries.h"

#include <stdlib.h>

constexpr int PATHS_PER_TASK = 16384;
constexpr int PREPASS_SAMPLE_DIVISOR = 16;
constexpr int DEFAULT_ROUND_SIZE = 1024;
constexpr float MIN_PROXY_AREA = 0.6F; /* With less of the area, most paths find no proxy. */

constexpr float MIN_CACHED_PATHS = 1e6F;       /* Fewer paths cost less than the records. */
constexpr float RECORD_PATH_FRACTION = 0.125F; /* Of the nominal paths of all vertices. */

typedef struct prt_job {
    const bake_prt_options *options;
    sample_budget budget;
    bake_prt *prt;
    path_integrator integrator;
    ray *vertex_rays;
    transfer_workspace *workspaces;
    proxy_table proxies;
    guide_set guides;
    record_tree records; /* Empty unless they replace the proxies. */
    ray *record_rays;
    bake_vec3 *prepass_transfer; /* nullptr without a pre-pass. The records' errors follow it. */
    transfer_pass pass;
    uint32_t point_count, vertices_per_task;
    const uint32_t *twins; /* nullptr for records. */
} prt_job;

static bake_status transfer_task(void *user, size_t item, uint32_t worker, bake_error *) {
    const prt_job *job = user;
    const uint32_t first = (uint32_t)item * job->vertices_per_task;
    for (uint32_t vertex = first; vertex < min_u32(first + job->vertices_per_task, job->point_count); vertex++)
        if (!job->twins || job->twins[vertex] == vertex)
            compute_vertex_transfer(&job->pass, &job->workspaces[worker], vertex);
    return BAKE_OK;
}

static size_t get_transfer_size(const bake_prt *prt) {
    return sizeof(bake_vec3) * prt->band_count * prt->band_count;
}

/* `results` is nullptr for matrices. */
static bake_status run_pass(prt_job *job, sample_budget budget, bool is_prepass, bake_vec3 *results,
                            const bake_run *run, bake_error *error) {
    const bake_surface *surface = &job->prt->surface;
    path_integrator integrator = job->integrator;
    integrator.bounce_limit -= is_prepass;
    const uint32_t record_count = job->records.record_count;
    const bool is_at_records = is_prepass && record_count > 0;
    job->point_count = is_at_records ? record_count : surface->vertex_count;
    job->twins = is_at_records ? nullptr : surface->twins;
    transfer_pass *pass = &job->pass;
    *pass = (transfer_pass){.prt = job->prt,
                            .simd = select_simd_target(run),
                            .run = run,
                            .integrator = job->options->shadowed ? &integrator : nullptr,
                            .normal_rays = is_at_records ? job->record_rays : job->vertex_rays,
                            .proxies = &job->proxies,
                            .prepass_transfer = is_prepass ? nullptr : job->prepass_transfer,
                            .records = record_count ? &job->records : nullptr,
                            .record_errors = record_count ? (float *)((char *)job->prepass_transfer +
                                                                      record_count * get_transfer_size(job->prt))
                                                          : nullptr,
                            .seed = hash_pair(job->options->seed, is_prepass),
                            .is_prepass = is_prepass,
                            .results = results};
    job->vertices_per_task = divide_round_up(PATHS_PER_TASK, get_nominal_sample_count(&budget));
    const uint32_t task_count = divide_round_up(job->point_count, job->vertices_per_task);
    const bake_bytes bytes = {(uint8_t *)results,
                              job->point_count * (get_transfer_size(job->prt) + (is_at_records ? sizeof(float) : 0))};
    bake_status status;
    if (!init_vertex_sampler(&pass->sampler, budget, 1, results != nullptr, pass->seed) ||
        (budget.sample_count > PATH_BATCH_SIZE &&
         !create_hemisphere_sets(min_u32(budget.sample_count / 16, PATH_BATCH_SIZE), results != nullptr, pass->seed,
                                 &pass->control_sets)))
        status = set_memory_error(error);
    else if (is_prepass)
        status = parallel_for_prepass(run, "pre-pass", task_count, transfer_task, job, bytes, error);
    else
        status = parallel_for_shard(run, "tracing", task_count, 1, transfer_task, job, error);
    free_vertex_sampler(&pass->sampler);
    free(pass->control_sets.directions);
    *pass = (transfer_pass){};
    if (!is_at_records) copy_to_twins(surface, results, get_transfer_size(job->prt));
    return status;
}

static float get_total_path_count(const prt_job *job) {
    return (float)job->prt->surface.vertex_count * (float)get_nominal_sample_count(&job->budget);
}

/* Finds the portals and, if `needs_records` and the bake is large enough, places the records. */
static bake_status search_scene(prt_job *job, bool needs_records, const bake_run *run, bake_error *error) {
    const receiver_set receivers = {.normal_rays = job->vertex_rays, .count = job->prt->surface.vertex_count};
    const float path_count = get_total_path_count(job);
    const uint32_t pilot_count = (uint32_t)bake_minf(bake_clampf(16 * sqrtf(path_count), 16384, 1 << 18), path_count);
    path_batch *batches = allocate_array(get_worker_count(run), sizeof *batches);
    bake_status status = batches
                             ? find_guides(&job->integrator, receivers, pilot_count, batches, run, &job->guides, error)
                             : set_memory_error(error);
    job->integrator.guides = job->guides.count ? &job->guides : nullptr;
    if (status == BAKE_OK && needs_records && path_count >= MIN_CACHED_PATHS)
        status = place_records(&job->integrator, receivers, (placement_options){pilot_count, job->options->seed},
                               batches, run, &job->records, error);
    free(batches);
    return status;
}

static bake_status run_record_prepass(prt_job *job, const bake_run *run, bake_error *error) {
    const uint32_t count = job->records.record_count;
    job->record_rays = allocate_array(count, sizeof *job->record_rays);
    job->prepass_transfer = allocate_array(count, get_transfer_size(job->prt) + sizeof(float));
    if (!job->record_rays || !job->prepass_transfer) return set_memory_error(error);
    for (uint32_t i = 0; i < count; i++) job->record_rays[i] = job->records.records[i].normal_ray;
    const float path_count = bake_clampf(RECORD_PATH_FRACTION * get_total_path_count(job) / (float)count, 64,
                                         (float)max_u32(get_nominal_sample_count(&job->budget) / 2, 64));
    return run_pass(
        job, (sample_budget){.sample_count = RAY_PACKET_SIZE * divide_round_up((uint32_t)path_count, RAY_PACKET_SIZE)},
        true, job->prepass_transfer, run, error);
}

static bake_status prepare_tracing(prt_job *job, const bake_scene *scene, const bake_run *run, bake_error *error) {
    const bake_surface *surface = &job->prt->surface;
    const bake_prt_options *options = job->options;
    const uint32_t bounce_limit = options->shadowed ? options->bounce_limit : 0;
    TRY(init_integrator(&job->integrator, scene, bake_surface_bounds(surface), bounce_limit, nullptr, run, error));
    const vertex_lighting_options lighting = {
        {options->sun, options->omits_constant_light, options->shadowed}, job->budget, options->seed};
    TRY(compute_vertex_lighting(&job->integrator, surface, &lighting, run, &job->vertex_rays, &job->prt->constant_light,
                                error));
    if (!options->shadowed) return BAKE_OK;
    if (bounce_limit > 0 && !build_proxy_table(scene, surface, &job->proxies)) return set_memory_error(error);
    const bool has_proxies = job->proxies.usable_fraction > MIN_PROXY_AREA;
    TRY(search_scene(job, bounce_limit > 0 && !has_proxies, run, error));
    if (job->records.record_count > 0) return run_record_prepass(job, run, error);

    if (!has_proxies) return BAKE_OK;
    job->prepass_transfer = allocate_array(surface->vertex_count, get_transfer_size(job->prt));
    if (!job->prepass_transfer) return set_memory_error(error);
    const uint32_t packet_count =
        divide_round_up(get_nominal_sample_count(&job->budget), RAY_PACKET_SIZE * PREPASS_SAMPLE_DIVISOR);
    return run_pass(job, (sample_budget){.sample_count = RAY_PACKET_SIZE * packet_count}, true, job->prepass_transfer,
                    run, error);
}

static bake_status compute_transfer(prt_job *job, const bake_scene *scene, const bake_run *run, bake_error *error) {
    bake_prt *prt = job->prt;
    const uint32_t count = prt->surface.vertex_count;
    const bool is_glossy = job->options->is_glossy;
    const size_t item_size =
        is_glossy ? bake_glossy_matrix_size(prt->band_count) * sizeof(int16_t) : get_transfer_size(prt);
    const double limit = is_glossy ? BAKE_GLOSSY_MAX_BYTES : BAKE_PRT_MAX_BYTES;
    if ((double)count * (double)item_size > limit)
        return set_error(error, BAKE_ERROR_ARGUMENT,
                         "the transfer of %u vertices with band_count %u exceeds the limit of %g GB", count,
                         prt->band_count, limit / 1e9);
    void *items = allocate_array(count, item_size);
    if (is_glossy)
        prt->glossy =
            (bake_glossy){.cluster_count = count, .values = items, .scales = allocate_array(count, sizeof(float))};
    else
        prt->transfer = items;
    prt->occlusions = allocate_array(count, sizeof *prt->occlusions);
    prt->bent_normals = allocate_array(count, sizeof *prt->bent_normals);
    job->workspaces = allocate_array(get_worker_count(run), sizeof(transfer_workspace));
    if (!items || (is_glossy && !prt->glossy.scales) || !prt->occlusions || !prt->bent_normals || !job->workspaces)
        return set_memory_error(error);

    if (job->options->shadowed || has_light_sources(scene, job->options->sun))
        TRY(prepare_tracing(job, scene, run, error));

    TRY(run_pass(job, job->budget, false, prt->transfer, run, error));
    copy_to_twins(&prt->surface, prt->glossy.values, item_size);
    copy_to_twins(&prt->surface, prt->glossy.scales, sizeof(float));
    copy_to_twins(&prt->surface, prt->occlusions, sizeof(float));
    copy_to_twins(&prt->surface, prt->bent_normals, sizeof(bake_vec3));
    return BAKE_OK;
}

bake_prt_options bake_prt_default_options(void) {
    return (bake_prt_options){.band_count = 3,
                              .shadowed = true,
                              .bounce_limit = BAKE_BOUNCES_CONVERGED,
                              .noise = DEFAULT_VERTEX_NOISE,
                              .max_sample_count = DEFAULT_MAX_VERTEX_SAMPLES};
}

bake_status bake_prt_from_scene(const bake_scene *scene, const bake_prt_options *options, const bake_run *run,
                                bake_prt *out, bake_error *error) {
    *out = (bake_prt){};
    TRY(check_range("band_count", options->band_count, 1,
                    options->is_glossy ? BAKE_GLOSSY_MAX_BANDS : BAKE_PRT_MAX_BANDS, error));
    const sample_budget budget = {options->sample_count, options->noise, options->max_sample_count, DEFAULT_ROUND_SIZE};
    TRY(check_sample_budget(&budget, BAKE_PRT_MAX_SAMPLES, error));
    TRY(bake_surface_from_scene(scene, &out->surface, error));
    out->band_count = options->band_count;

    prt_job job = {.options = options, .budget = budget, .prt = out};
    const bake_status status = compute_transfer(&job, scene, run, error);
    free_integrator(&job.integrator);
    free_proxy_table(&job.proxies);
    free_record_tree(&job.records);
    free(job.record_rays);
    free(job.prepass_transfer);
    free(job.vertex_rays);
    free(job.workspaces);
    if (status != BAKE_OK) bake_prt_free(out);
    return status;
}
