/* Bakes an irradiance volume: first its layout, which depends only on geometry, and then each probe's maps and light.
 */
#include <bake/sh.h>

#include "bakers/probes/grid.h"
#include "bakers/probes/placement.h"
#include "bakers/probes/probe_light.h"
#include "bakers/probes/records.h"
#include "bakers/probes/validity.h"
#include "bakers/probes/visibility_map.h"
#include "core/memory.h"
#include "core/shard.h"
#include "core/status.h"
#include "geometry/scene_bounds.h"
#include "integrator/convergence.h"
#include "math/scalar.h"

constexpr int PROBES_PER_GROUP = 7; /* Grid widths are rarely multiples of 7, so shards interleave evenly. */

typedef struct probes_job {
    const bake_probes_options *options;
    bake_probes *probes;
    path_integrator integrator;
    probe_grids grids;
    uint32_t count;
    probe_position *positions;
    probe_site *sites;      /* One for each valid probe. */
    uint32_t *site_indices; /* For each probe. */
    probe_tracer *tracer;
    visibility_tables tables;
} probes_job;

bake_probes_options bake_probes_default_options(void) {
    return (bake_probes_options){
        .band_count = 3, .lighting.bounce_limit = BAKE_BOUNCES_CONVERGED, .noise = 0.03F, .max_sample_count = 65536};
}

static bake_status create_volume(probes_job *job, bake_error *error) {
    bake_probes *probes = job->probes;
    const bake_probe_grid *grids = job->grids.grids;
    *probes = (bake_probes){.grid = {grids->grid[0], grids->grid[1], grids->grid[2]},
                            .band_count = job->options->band_count,
                            .bounds = grids->bounds,
                            .nested_count = job->grids.count - 1};
    memcpy(probes->nested, grids + 1, sizeof probes->nested);
    if (!has_valid_grids(probes)) return set_error(error, BAKE_ERROR_DATA, "the preparation has invalid grids");
    job->count = bake_probe_total_count(probes);
    const uint32_t columns = probes->columns = (uint32_t)ceil(sqrt(job->count));
    job->positions = allocate_array(job->count, sizeof *job->positions);
    job->sites = allocate_array(job->count, sizeof *job->sites);
    job->site_indices = allocate_array(job->count, sizeof *job->site_indices);
    if (!job->positions || !job->sites || !job->site_indices) return set_memory_error(error);
    TRY(create_probe_records(probes, error));
    TRY(bake_texture_create(get_tile_atlas_shape(BAKE_DEPTH_SIDE, 2, columns, bake_probe_count(probes)),
                            &probes->depths, error));
    return bake_texture_create(get_tile_atlas_shape(BAKE_PLANE_SIDE, 3, columns, job->count), &probes->planes, error);
}

static bake_status check_positions(const probes_job *job, bake_error *error) {
    for (uint32_t probe = 0; probe < job->count; probe++) {
        const bake_vec3 offset = job->positions[probe].offset;
        if (!bake_is_finite(offset) ||
            bake_largest(bake_sub(bake_abs(offset), find_probe_grid(job->probes, probe).cell_size)) > 0)
            return set_error(error, BAKE_ERROR_DATA, "the preparation has probe %u outside its cell", probe);
    }
    return BAKE_OK;
}

static bake_status prepare_layout(probes_job *job, const bake_run *run, bake_error *error) {
    const traced_scene *scene = &job->integrator.scene;
    const bake_bytes grids = {(uint8_t *)&job->grids, sizeof job->grids};
    const bool is_prepared = has_preparation(run, "grids");
    if (is_prepared)
        TRY(load_preparation(run, "grids", grids, error));
    else if (is_placement_automatic(job->options))
        TRY(place_grids(scene, job->grids.grids[0].bounds, job->options, run, &job->grids, error));
    TRY(create_volume(job, error));
    const bake_bytes positions = {(uint8_t *)job->positions, job->count * sizeof *job->positions};
    if (is_prepared) {
        TRY(load_preparation(run, "positions", positions, error));
        return check_positions(job, error);
    }
    TRY(position_probes(scene, &job->integrator.lights, job->probes, run, job->positions, error));
    TRY(store_preparation(run, "grids", grids, error));
    return store_preparation(run, "positions", positions, error);
}

static uint32_t collect_sites(const probes_job *job) {
    uint32_t site_count = 0;
    for (uint32_t probe = 0; probe < job->count; probe++) {
        if (!job->positions[probe].is_valid) continue;
        const probe_grid grid = find_probe_grid(job->probes, probe);
        job->sites[site_count] =
            (probe_site){bake_add(get_cell_center(&grid, get_probe_cell(&grid, probe)), job->positions[probe].offset),
                         grid.cell_size};
        job->site_indices[probe] = site_count++;
    }
    return site_count;
}

static void window_probe(const bake_probes *probes, uint32_t probe) {
    bake_vec3 *coefficients = bake_probe_coefficients(probes, probe);
    bake_sh radiance = {.band_count = probes->band_count};
    for (uint32_t i = 0; i < probes->band_count * probes->band_count; i++) radiance.coefficients[i] = coefficients[i];
    bake_sh irradiance = radiance;
    bake_sh_convolve_cosine(&irradiance);
    bake_sh_window(&radiance, bake_sh_least_window(&irradiance));
    for (uint32_t i = 0; i < probes->band_count * probes->band_count; i++) coefficients[i] = radiance.coefficients[i];
}

static bake_status trace_task(void *user, size_t item, uint32_t worker, bake_error *) {
    const probes_job *job = user;
    const bake_probes *probes = job->probes;
    const uint32_t probe = (uint32_t)item;
    if (probe >= job->count) return BAKE_OK;

    *bake_probe_offset(probes, probe) = job->positions[probe].offset;
    const bool sees_back_faces = trace_visibility_maps(&job->integrator.scene, &job->tables, probes, probe);
    if (!job->positions[probe].is_valid) return BAKE_OK;
    bake_probe_offset(probes, probe)[1] = bake_v3(1, 1, sees_back_faces ? 0 : 1);
    const probe_light light = trace_probe_light(job->tracer, job->site_indices[probe], worker);
    memcpy(bake_probe_coefficients(probes, probe), light.coefficients,
           sizeof(bake_vec3) * probes->band_count * probes->band_count);
    if (job->options->is_windowed) {
        window_probe(probes, probe);
    } else {
        get_dominant_light(probes, probe)[0] = light.dominant_direction;
        get_dominant_light(probes, probe)[1] = light.dominant_irradiance;
    }
    return BAKE_OK;
}

static bake_status trace_volume(probes_job *job, const bake_run *run, bake_error *error) {
    TRY(prepare_layout(job, run, error));
    TRY(create_probe_tracer(&job->integrator, job->options, job->sites, collect_sites(job), run, &job->tracer, error));
    init_visibility_tables(&job->tables);
    return parallel_for_shard(run, "tracing", divide_round_up(job->count, PROBES_PER_GROUP), PROBES_PER_GROUP,
                              trace_task, job, error);
}

bake_status bake_probes_from_scene(const bake_scene *scene, const bake_probes_options *options, const bake_run *run,
                                   bake_probes *out, bake_error *error) {
    *out = (bake_probes){};
    TRY(check_range("band_count", options->band_count, 2, 3, error));
    TRY(check_sample_budget(&(sample_budget){.sample_count = options->sample_count,
                                             .noise = options->noise,
                                             .max_sample_count = options->max_sample_count},
                            BAKE_PROBES_MAX_SAMPLES, error));
    bake_box scene_bounds;
    TRY(compute_scene_bounds(scene, &scene_bounds, error));
    probes_job job = {.options = options, .probes = out, .grids.count = 1};
    TRY(make_uniform_grid(scene_bounds, options, job.grids.grids, error));
    bake_status status = init_integrator(&job.integrator, scene, job.grids.grids[0].bounds,
                                         options->lighting.bounce_limit, &options->lighting, run, error);
    if (status == BAKE_OK) status = trace_volume(&job, run, error);
    free_probe_tracer(job.tracer);
    free_integrator(&job.integrator);
    free(job.positions);
    free(job.sites);
    free(job.site_indices);
    if (status != BAKE_OK) bake_probes_free(out);
    return status;
}
