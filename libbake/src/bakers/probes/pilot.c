/* Irradiance varies over the distance to the surfaces and punctual lights that a point sees (Ward et al. 1988), so the
 * spacing is a fraction of that distance. */
#include "bakers/probes/pilot.h"

#include "bakers/probes/fixed_rays.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "core/status.h"
#include "geometry/triangle.h"
#include "math/distribution.h"
#include "math/sampling.h"
#include "math/scalar.h"
#include "raytrace/ray_queries.h"

constexpr int RAY_COUNT = 16;
constexpr float SPACING_FRACTION = 0.125F;
constexpr float BURIED_WEIGHT = 0.2F; /* Among back faces: in a solid, or in a room that is wound the other way. */
constexpr float MAX_ROOM_ASPECT = 12; /* A longer space among back faces is a wall or a slab. */
constexpr double MIN_WEIGHT = 1e-12;  /* The entries of a distribution must be positive. */
constexpr uint32_t CLASS_COUNT = 128;

typedef struct pilot_job {
    const traced_scene *scene;
    pilot_sample *samples;
    discrete_distribution instances, *triangles; /* `triangles` has one for each mesh. */
} pilot_job;

/* Returns the class of the triangle's binary order of size, and of whether it is steep. */
static uint32_t classify_triangle(const bake_mesh *mesh, uint32_t triangle) {
    const uint32_t *indices = mesh->indices + (size_t)3 * triangle;
    const bake_vec3 corner = mesh->positions[indices[0]], first = bake_sub(mesh->positions[indices[1]], corner),
                    second = bake_sub(mesh->positions[indices[2]], corner);
    const float size = bake_largest(bake_max(bake_abs(first), bake_abs(second)));
    const bake_vec3 cross = bake_cross(bake_scale(first, 1 / size), bake_scale(second, 1 / size));
    const float area = bake_length(cross);
    if (!(size * area > 0)) return 0;
    return (2 * (uint32_t)ilogbf(size * sqrtf(area)) + (fabsf(cross.y) < 0.7F * area)) % CLASS_COUNT;
}

/* Each class gets a similar share of the samples, so neither a skybox, a scan nor a finely tessellated ground hides a
 * building. */
static bool build_distributions(pilot_job *job, uint32_t *instance_counts) {
    const bake_scene *scene = job->scene->source;
    for (uint32_t i = 0; i < scene->instance_count; i++)
        instance_counts[scene->instances[i].mesh] += !scene->instances[i].occluder;
    double class_weights[CLASS_COUNT] = {};
    for (uint32_t m = 0; m < scene->mesh_count; m++)
        for (uint32_t i = 0; i < scene->meshes[m].triangle_count && instance_counts[m]; i++)
            class_weights[classify_triangle(&scene->meshes[m], i)] += instance_counts[m];
    for (uint32_t i = 0; i < CLASS_COUNT; i++) class_weights[i] = pow(fmax(class_weights[i], 1), -0.75);
    for (uint32_t m = 0; m < scene->mesh_count; m++) {
        if (!instance_counts[m] || !scene->meshes[m].triangle_count) continue;
        if (!init_distribution(&job->triangles[m], scene->meshes[m].triangle_count)) return false;
        for (uint32_t i = 0; i < scene->meshes[m].triangle_count; i++)
            add_distribution_entry(&job->triangles[m], class_weights[classify_triangle(&scene->meshes[m], i)]);
        finalize_distribution(&job->triangles[m]);
    }
    if (!init_distribution(&job->instances, scene->instance_count)) return false;
    for (uint32_t i = 0; i < scene->instance_count; i++) {
        const discrete_distribution *triangles = &job->triangles[scene->instances[i].mesh];
        const bool is_sampled = !scene->instances[i].occluder && triangles->count;
        add_distribution_entry(&job->instances, is_sampled ? triangles->cdf[triangles->count] : MIN_WEIGHT);
    }
    finalize_distribution(&job->instances);
    return true;
}

/* Also multiplies `*probability` by that of the entry. */
static uint32_t sample_entry(const discrete_distribution *distribution, float *u, double *probability) {
    const uint32_t entry = sample_distribution(distribution, u);
    *probability *= (distribution->cdf[entry + 1] - distribution->cdf[entry]) / distribution->cdf[distribution->count];
    return entry;
}

/* Returns the longest distance along the normal and the surface. */
static float measure_length(const traced_scene *scene, bake_vec3 origin, const bake_mat3 *frame, uint32_t index) {
    ray rays[] = {make_ray(origin, frame->z), make_ray(origin, frame->x), make_ray(origin, bake_scale(frame->x, -1)),
                  make_ray(origin, frame->y), make_ray(origin, bake_scale(frame->y, -1))};
    ray_hit hits[5];
    trace_fixed_rays(scene, rays, 5, false, false, index, hits);
    float length = 0;
    for (uint32_t i = 0; i < 5; i++) length = bake_maxf(length, hits[i].found ? hits[i].distance : 0);
    return length;
}

/* Returns the size of the space in front of a point, or infinity if it is open or a slit. That is the upper quartile of
 * the hit distances, so that a corner asks for little more than its room; but at most a few times the lower quartile,
 * so that a wall under the sky or a skybox is measured by the ground. */
static float measure_distance(const traced_scene *scene, const ray *normal_ray, uint32_t index, bool *is_buried) {
    ray rays[RAY_COUNT];
    ray_hit hits[RAY_COUNT];
    const bake_mat3 frame = build_orthonormal_frame(normal_ray->direction);
    for (uint32_t i = 0; i < RAY_COUNT; i++)
        rays[i] = make_ray(normal_ray->origin, bake_apply(&frame, sample_cosine_hemisphere(sample_sobol(i, index))));
    trace_fixed_rays(scene, rays, RAY_COUNT, false, false, index, hits);
    float distances[RAY_COUNT];
    uint32_t hit_count = 0, back_face_count = 0, parallel_count = 0;
    for (uint32_t i = 0; i < RAY_COUNT; i++) {
        hit_count += hits[i].found;
        const bake_vec3 normal = hits[i].found ? get_geometric_normal(scene->tracer, &hits[i]) : (bake_vec3){};
        back_face_count += bake_dot(normal, rays[i].direction) > 0;
        parallel_count += fabsf(bake_dot(normal, normal_ray->direction)) > 0.95F;
        distances[i] = hits[i].found ? hits[i].distance : INFINITY;
    }
    *is_buried = hit_count == RAY_COUNT && 2 * back_face_count > RAY_COUNT;
    if (parallel_count >= RAY_COUNT - 1) return INFINITY; /* A slit, such as that between a crate and the floor. */
    qsort(distances, RAY_COUNT, sizeof *distances, compare_floats);
    const float distance = bake_minf(distances[3 * RAY_COUNT / 4 - 1], 3 * distances[RAY_COUNT / 4 - 1]);
    return *is_buried && measure_length(scene, normal_ray->origin, &frame, index) > MAX_ROOM_ASPECT * distance
               ? INFINITY
               : distance;
}

static float get_light_distance(const traced_scene *scene, bake_vec3 position) {
    float distance = INFINITY;
    for (uint32_t i = 0; i < scene->source->light_count; i++) {
        const bake_light *light = &scene->source->lights[i];
        if (light->kind != BAKE_DIRECTIONAL_LIGHT)
            distance = bake_minf(
                distance, bake_length(bake_sub(transform_to_tracer_space(scene->tracer, light->position), position)));
    }
    return distance;
}

static bake_status trace_pilot_sample(void *user, size_t item, uint32_t, bake_error *) {
    const pilot_job *job = user;
    const bake_scene *scene = job->scene->source;
    const uint32_t index = (uint32_t)item;
    job->samples[index] = (pilot_sample){};
    float u = ((float)index + 0.5F) / PILOT_SAMPLE_COUNT;
    double probability = PILOT_SAMPLE_COUNT;
    ray_hit point = {.found = true, .instance = sample_entry(&job->instances, &u, &probability)};
    const discrete_distribution *triangles = &job->triangles[scene->instances[point.instance].mesh];
    if (!triangles->count) return BAKE_OK;
    /* Instances that get one sample each must not all get the same triangle. */
    u = fmodf(u + convert_to_unit_float(hash_pair(1, point.instance)), 1);
    point.triangle = sample_entry(triangles, &u, &probability);
    const sample_point uniform = sample_sobol(index, 0);
    point.u = sqrtf(uniform.u) * uniform.v;
    point.v = sqrtf(uniform.u) - point.u;

    /* Back sides are mostly hidden, but they are all that an inverted level shows. */
    const bool is_back_side = hash_pair(2, index) % 4 == 0;
    const ray incident = {.direction =
                              bake_scale(get_geometric_normal(job->scene->tracer, &point), is_back_side ? 1 : -1)};
    ray normal_ray;
    spawn_rays(job->scene->tracer, &incident, &point, 1, &(uint32_t){0}, &normal_ray);
    const bake_mat3 corners = get_triangle_vertices(job->scene->tracer, point.instance, point.triangle);
    const double area = compute_triangle_area(corners.x, corners.y, corners.z) / probability;
    if (!(area > 0) || bake_length(incident.direction) == 0) return BAKE_OK;
    if (!(bake_largest(bake_abs(normal_ray.origin)) < 1)) return BAKE_OK; /* Outside the volume. */
    bool is_buried;
    const float spacing = SPACING_FRACTION * bake_minf(measure_distance(job->scene, &normal_ray, index, &is_buried),
                                                       get_light_distance(job->scene, normal_ray.origin));
    if (spacing > 0 && isfinite(spacing))
        job->samples[index] = (pilot_sample){normal_ray.origin, spacing, (float)area * (is_buried ? BURIED_WEIGHT : 1)};
    return BAKE_OK;
}

bake_status trace_pilot_samples(const traced_scene *scene, const bake_run *run, pilot_sample *samples,
                                bake_error *error) {
    const uint32_t mesh_count = scene->source->mesh_count;
    pilot_job job = {
        .scene = scene, .samples = samples, .triangles = allocate_array(mesh_count, sizeof *job.triangles)};
    uint32_t *instance_counts = allocate_array(mesh_count, sizeof *instance_counts);
    const bake_status status = job.triangles && instance_counts && build_distributions(&job, instance_counts)
                                   ? parallel_for(run, nullptr, PILOT_SAMPLE_COUNT, trace_pilot_sample, &job, error)
                                   : set_memory_error(error);
    for (uint32_t i = 0; job.triangles && i < mesh_count; i++) free_distribution(&job.triangles[i]);
    free_distribution(&job.instances);
    free(job.triangles);
    free(instance_counts);
    return status;
}
