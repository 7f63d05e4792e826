#include <bake/render.h>
#include <bake/table.h>

#include "bakers/render/tile_sampler.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "core/status.h"
#include "geometry/scene_bounds.h"
#include "geometry/shading_normals.h"
#include "integrator/bsdf.h"
#include "integrator/guide_search.h"
#include "integrator/material.h"
#include "integrator/path_batch.h"
#include "integrator/path_integrator.h"
#include "math/sampling.h"
#include "math/scalar.h"
#include "raytrace/ray_queries.h"
#include "raytrace/tracer.h"
#include "texture/cube.h"

#include <stdlib.h>

constexpr uint32_t MIN_ROUND_SIZE = 16;
constexpr uint32_t PILOT_PATH_COUNT = 256;
constexpr float SEARCH_RAYS_PER_PIXEL = 1;
constexpr float MAX_SEARCH_RAY_COUNT = 1 << 17;

typedef struct render_job {
    const bake_render_options *options;
    path_integrator integrator;
    guide_set portals;
    brdf_tables tables;
    shading_normals normals;
    sample_budget budget;
    uint32_t tile_size, tile_column_count;
    const bake_run *run;
    path_batch *batches;
    bake_texture *image;
} render_job;

/* Uses the normals of the per-vertex bakes, so that their images agree. */
static void set_primary_bsdf(const void *user, const ray_hit *hit, const material_point *point, surface_bsdf *bsdf) {
    const render_job *job = user;
    const bake_vec3 shading_normal =
                        interpolate_shading_normal(&job->normals, hit->instance, hit->triangle, hit->u, hit->v),
                    facing = bake_scale(shading_normal, copysignf(1, bake_dot(shading_normal, bsdf->normal)));
    if (bake_dot(facing, bsdf->view) > 0) bsdf->normal = facing;
    if (!job->options->is_glossy) return;
    bsdf->tables = &job->tables;
    evaluate_metallic_roughness(point, &bsdf->roughness, &bsdf->metalness);
}

typedef struct tile_tracer {
    const render_job *job;
    uint32_t left, top, width, pixel_count;
    path_batch *paths;
    uint32_t pixel_indices[PATH_BATCH_SIZE];      /* For each queued path. */
    float x[PATH_BATCH_SIZE], y[PATH_BATCH_SIZE]; /* Its position in the image, in pixels. */
} tile_tracer;

static void generate_panorama_rays(const tile_tracer *tile, bake_vec3 eye, uint32_t count) {
    const bake_render_options *options = tile->job->options;
    for (uint32_t i = 0; i < count; i++) {
        const float polar = PI_F * tile->y[i] / (float)options->height,
                    azimuth = PI_F * (2 * tile->x[i] / (float)options->width - 1);
        tile->paths->rays[i] =
            make_ray(eye, bake_v3(sinf(polar) * cosf(azimuth), cosf(polar), sinf(polar) * sinf(azimuth)));
    }
}

static void generate_perspective_rays(const tile_tracer *tile, bake_vec3 eye, uint32_t count) {
    const bake_render_options *options = tile->job->options;
    const bake_mat3 axes = options->camera.axes;
    const float width = (float)options->width, height = (float)options->height,
                scale = tanf(options->camera.field_of_view / 2) / height;
    float directions[3][PATH_BATCH_SIZE]; /* A separate loop over these vectorizes. */
    for (uint32_t i = 0; i < count; i++) {
        const bake_vec3 direction =
            bake_apply(&axes, bake_v3((2 * tile->x[i] - width) * scale, (height - 2 * tile->y[i]) * scale, -1));
        const float inverse_length = 1 / bake_length(direction);
        directions[0][i] = direction.x * inverse_length;
        directions[1][i] = direction.y * inverse_length;
        directions[2][i] = direction.z * inverse_length;
    }
    for (uint32_t i = 0; i < count; i++)
        tile->paths->rays[i] = make_ray(eye, bake_v3(directions[0][i], directions[1][i], directions[2][i]));
}

static void generate_camera_rays(const tile_tracer *tile, uint32_t count) {
    const bake_render_options *options = tile->job->options;
    const bake_vec3 eye = transform_to_tracer_space(tile->job->integrator.scene.tracer, options->camera.eye);
    (options->is_panorama ? generate_panorama_rays : generate_perspective_rays)(tile, eye, count);
    tile->paths->count = count;
}

static void flush_paths(const tile_tracer *tile, uint32_t count, uint32_t seed, bake_vec3 *sums) {
    bake_vec3 radiance[PATH_BATCH_SIZE];
    generate_camera_rays(tile, count);
    for (uint32_t i = 0; i < count; i++) {
        tile->paths->pdfs[i] = INFINITY;
        tile->paths->normals[i] = (bake_vec3){};
    }

    estimate_radiance(&tile->job->integrator, tile->paths, true, seed, radiance);
    /* Summing each pixel's run of paths first limits the rounding error at high sample counts. */
    for (uint32_t i = 0; i < count;) {
        const uint32_t pixel = tile->pixel_indices[i];
        bake_vec3 sum = {};
        for (; i < count && tile->pixel_indices[i] == pixel; i++) sum = bake_add(sum, radiance[i]);
        sums[pixel] = bake_add(sums[pixel], sum);
    }
}

/* A tile_trace_fn. Pixels share batches. Each one's paths are consecutive, so the integrator stratifies them. */
static void trace_tile(void *user, const uint32_t *sample_counts, uint32_t seed, bake_vec3 *sums) {
    tile_tracer *tile = user;
    uint32_t count = 0, batch_index = MAX_TILE_PIXEL_COUNT; /* Lower indices seed the pixels. */
    for (uint32_t pixel = 0; pixel < tile->pixel_count; pixel++) {
        const uint32_t x = tile->left + pixel % tile->width, y = tile->top + pixel / tile->width,
                       pixel_seed = hash_pair(seed, pixel);
        sums[pixel] = (bake_vec3){};
        for (uint32_t first = 0; first < sample_counts[pixel];) {
            const uint32_t length = min_u32(sample_counts[pixel] - first, PATH_BATCH_SIZE - count);
            for (size_t i = 0; i < length; i++) {
                const sample_point jitter = sample_shuffled_sobol(first + (uint32_t)i, pixel_seed);
                tile->x[count + i] = (float)x + jitter.u;
                tile->y[count + i] = (float)y + jitter.v;
                tile->pixel_indices[count + i] = pixel;
            }
            first += length;
            count += length;
            if (count < PATH_BATCH_SIZE) continue;
            flush_paths(tile, count, hash_pair(seed, batch_index++), sums);
            count = 0;
        }
    }
    if (count) flush_paths(tile, count, hash_pair(seed, batch_index), sums);
}

static bake_status render_tile(void *user, size_t index, uint32_t worker, bake_error *) {
    const render_job *job = user;
    const bake_render_options *options = job->options;
    const uint32_t left = (uint32_t)index % job->tile_column_count * job->tile_size,
                   top = (uint32_t)index / job->tile_column_count * job->tile_size,
                   width = min_u32(job->tile_size, options->width - left),
                   height = min_u32(job->tile_size, options->height - top);
    tile_tracer tile = {.job = job,
                        .left = left,
                        .top = top,
                        .width = width,
                        .pixel_count = width * height,
                        .paths = &job->batches[worker]};
    bake_vec3 colors[MAX_TILE_PIXEL_COUNT];
    sample_tile(&(tile_request){width, height, hash_pair(options->lighting.seed, (uint32_t)index), trace_tile, &tile},
                &job->budget, job->run, colors);
    for (size_t y = 0; y < height; y++)
        memcpy(get_rgb_texels(job->image) + (top + y) * options->width + left, colors + y * width,
               width * sizeof *colors);
    return BAKE_OK;
}

/* Finds the windows that light the visible surfaces, directly or by one bounce. */
static bake_status find_portals(render_job *job, bake_error *error) {
    const float width = (float)job->options->width, height = (float)job->options->height;
    tile_tracer pilot = {.job = job, .paths = job->batches};
    for (uint32_t i = 0; i < PILOT_PATH_COUNT; i++) {
        const sample_point point = sample_sobol(i, 0);
        pilot.x[i] = point.u * width;
        pilot.y[i] = point.v * height;
    }
    generate_camera_rays(&pilot, PILOT_PATH_COUNT);
    const path_integrator unlit = {.scene = job->integrator.scene, .bounce_limit = 2};
    uint32_t indices[PILOT_PATH_COUNT], count = 0;
    ray normal_rays[2 * PILOT_PATH_COUNT];
    trace_primary_rays(&unlit, pilot.paths, false, 0);
    for (uint32_t bounce = 0; bounce < 2; bounce++) {
        if (bounce > 0) extend_paths(&unlit, pilot.paths, 0, 0);
        count += (uint32_t)spawn_rays(unlit.scene.tracer, pilot.paths->rays, pilot.paths->hits, pilot.paths->count,
                                      indices, normal_rays + count);
    }
    const path_integrator direct = {.scene = unlit.scene, .lights = job->integrator.lights};
    const float ray_count = bake_minf(SEARCH_RAYS_PER_PIXEL * width * height, MAX_SEARCH_RAY_COUNT);
    TRY(find_guides(&direct, (receiver_set){.normal_rays = normal_rays, .count = count}, (uint32_t)ray_count,
                    job->batches, job->run, &job->portals, error));
    job->integrator.guides = job->portals.count ? &job->portals : nullptr;
    return BAKE_OK;
}

static bake_status prepare_render(render_job *job, const bake_scene *scene, const bake_run *run, bake_error *error) {
    const bake_lighting *lighting = &job->options->lighting;
    bake_box bounds;
    TRY(compute_scene_bounds(scene, &bounds, error));
    TRY(init_shading_normals(&job->normals, scene, error));
    /* The reflection at the primary hit does not count toward bounce_limit. */
    const uint32_t reflection_limit = min_u32(lighting->bounce_limit, UINT32_MAX - 1) + 1;
    TRY(init_integrator(&job->integrator, scene, bounds, reflection_limit, lighting, run, error));
    job->integrator.primary_bsdf = set_primary_bsdf;
    job->integrator.primary_bsdf_user = job;
    job->batches = allocate_array(get_worker_count(run), sizeof(path_batch));
    if (!job->batches) return set_memory_error(error);
    if (lighting->sky) TRY(find_portals(job, error));
    if (!job->options->is_glossy) return BAKE_OK;
    bake_table_options table = bake_table_default_options();
    TRY(bake_table(&table, run, &job->tables.split_sum, error));
    table.kind = BAKE_TABLE_KULLA_CONTY;
    return bake_table(&table, run, &job->tables.kulla_conty, error);
}

bake_render_options bake_render_default_options(void) {
    return (bake_render_options){.width = 640,
                                 .height = 360,
                                 .camera = {.axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, .field_of_view = 0.7F},
                                 .lighting.bounce_limit = BAKE_BOUNCES_CONVERGED,
                                 .noise = 0.02F,
                                 .max_sample_count = 512};
}

bake_status bake_render(const bake_scene *scene, const bake_render_options *options, const bake_run *run,
                        bake_texture *out, bake_error *error) {
    *out = (bake_texture){};
    TRY(check_range("max(width, height)", max_u32(options->width, options->height), 1, BAKE_RENDER_MAX_SIZE, error));
    const sample_budget budget = {.sample_count = options->sample_count,
                                  .noise = options->noise,
                                  .max_sample_count = options->max_sample_count,
                                  .min_round_size = MIN_ROUND_SIZE};
    TRY(check_sample_budget(&budget, MAX_SAMPLE_COUNT, error));
    TRY(bake_texture_create(bake_image_shape(options->width, options->height, 3), out, error));
    const uint32_t tile_size = choose_tile_size(&budget);
    render_job job = {.options = options,
                      .budget = budget,
                      .tile_size = tile_size,
                      .tile_column_count = divide_round_up(options->width, tile_size),
                      .run = run,
                      .image = out};
    const uint32_t tile_count = job.tile_column_count * divide_round_up(options->height, tile_size);
    bake_status status = prepare_render(&job, scene, run, error);
    if (status == BAKE_OK) status = parallel_for(run, "rendering", tile_count, render_tile, &job, error);
    free_integrator(&job.integrator);
    bake_texture_free(&job.tables.split_sum);
    bake_texture_free(&job.tables.kulla_conty);
    free_shading_normals(&job.normals);
    free(job.batches);
    if (status != BAKE_OK) bake_texture_free(out);
    return status;
}
