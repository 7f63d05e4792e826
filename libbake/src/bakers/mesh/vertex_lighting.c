#include "bakers/mesh/vertex_lighting.h"

#include "bakers/mesh/enclosure.h"
#include "core/memory.h"
#include "core/shard.h"
#include "core/status.h"
#include "geometry/twins.h"
#include "integrator/receiver_lighting.h"
#include "math/scalar.h"
#include "raytrace/vertex_rays.h"

constexpr int VERTICES_PER_TASK = 16;
constexpr uint32_t MIN_PATH_COUNT = 256;

typedef struct lighting_job {
    point_lighting lighting;
    const bake_surface *surface;
    const vertex_lighting_options *options;
    receiver_lighting receivers;
    receiver_sampling sampling;
    ray *vertex_rays;
    bake_vec3 *constant_light;
} lighting_job;

static bake_status lighting_task(void *user, size_t item, uint32_t worker, bake_error *) {
    const lighting_job *job = user;
    const bool is_shadowed = job->lighting.is_shadowed;
    const path_integrator *integrator = is_shadowed ? &job->receivers.integrator : &job->lighting.integrator;
    const uint32_t first = (uint32_t)item * VERTICES_PER_TASK;
    for (uint32_t i = first; i < min_u32(first + VERTICES_PER_TASK, job->surface->vertex_count); i++) {
        if (job->surface->twins[i] != i) continue;
        receiver target = {.normal_rays = &job->vertex_rays[i], .point_count = 1, .is_unshadowed = !is_shadowed};
        job->constant_light[i] = estimate_receiver(integrator, &target, &job->sampling,
                                                   hash_pair(job->options->seed, i), &job->lighting.batches[worker])
                                     .value;
    }
    return BAKE_OK;
}

static bake_status prepare_receivers(lighting_job *job, const bake_run *run, bake_error *error) {
    job->sampling = (receiver_sampling){.budget = job->options->budget, .variance_scale = 1, .run = run};
    job->sampling.budget.min_round_size = min_u32(MIN_PATH_COUNT, job->sampling.budget.max_sample_count);
    if (!job->lighting.is_shadowed) return BAKE_OK;
    TRY(init_receiver_lighting(&job->lighting.integrator,
                               (receiver_set){.normal_rays = job->vertex_rays, .count = job->surface->vertex_count},
                               &job->sampling.budget, ~job->options->seed, run, &job->receivers, error));
    job->sampling.scale.min_reference = job->receivers.scale.min_reference;
    return BAKE_OK;
}

static bake_status run_lighting_job(lighting_job *job, const bake_run *run, bake_error *error) {
    const bake_surface *surface = job->surface;
    job->vertex_rays = spawn_vertex_rays(surface, job->lighting.integrator.scene.tracer);
    if (!job->vertex_rays) return set_memory_error(error);
    if (job->lighting.is_shadowed)
        TRY(relocate_enclosed_vertices(&job->lighting, surface, run, job->vertex_rays, error));
    if (!has_local_lights(&job->lighting.integrator.lights)) return BAKE_OK;
    job->constant_light = allocate_array(surface->vertex_count, sizeof *job->constant_light);
    if (!job->constant_light) return set_memory_error(error);
    TRY(prepare_receivers(job, run, error));
    TRY(parallel_for_shard(run, "tracing lights", divide_round_up(surface->vertex_count, VERTICES_PER_TASK), 1,
                           lighting_task, job, error));
    copy_to_twins(surface, job->constant_light, sizeof *job->constant_light);
    return BAKE_OK;
}

bake_status compute_vertex_lighting(const path_integrator *integrator, const bake_surface *surface,
                                    const vertex_lighting_options *options, const bake_run *run, ray **vertex_rays,
                                    bake_vec3 **constant_light, bake_error *error) {
    lighting_job job = {.surface = surface, .options = options};
    bake_status status = init_point_lighting(integrator, &options->lights, run, &job.lighting, error);
    if (status == BAKE_OK) status = run_lighting_job(&job, run, error);
    free_receiver_lighting(&job.receivers);
    free_point_lighting(&job.lighting);
    *vertex_rays = job.vertex_rays;
    *constant_light = job.constant_light;
    return status;
}
