/* An enclosed vertex is black, and interpolation would spread that over the visible part of its triangles. So rays are
 * traced from it along those triangles, and the vertex is sampled just past the point where one leaves the solid. */
#include "bakers/mesh/enclosure.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "core/status.h"
#include "geometry/topology.h"
#include "geometry/twins.h"
#include "math/scalar.h"
#include "raytrace/ray_queries.h"

constexpr int MIN_BACK_FACE_COUNT = RAY_PACKET_SIZE * 3 / 4;
constexpr int MAX_CROSSING_COUNT = 8;
constexpr int RAYS_PER_CORNER = 3;
constexpr int VERTICES_PER_TASK = 256;
constexpr float EXIT_STEP = 0.01F; /* As a fraction of the distance across the triangle. */

typedef enum point_class { POINT_OPEN, POINT_INTERIOR, POINT_ENCLOSED } point_class;

static point_class classify_point(const point_lighting *lighting, const ray *normal_ray, uint32_t worker) {
    const traced_scene *scene = &lighting->integrator.scene;
    const bake_mat3 frame = build_orthonormal_frame(normal_ray->direction);
    ray rays[RAY_PACKET_SIZE];
    ray_hit hits[RAY_PACKET_SIZE];
    for (uint32_t i = 0; i < RAY_PACKET_SIZE; i++)
        rays[i] = make_ray(normal_ray->origin, bake_apply(&frame, sample_cosine_hemisphere(sample_sobol(i, 0))));
    trace_rays(scene->tracer, rays, RAY_PACKET_SIZE, false, false, hits);
    uint32_t back_face_count = 0;
    for (uint32_t i = 0; i < RAY_PACKET_SIZE; i++) {
        if (!hits[i].found) return POINT_OPEN;
        const material_point point = get_material_point(scene, &hits[i]);
        back_face_count += bake_dot(get_geometric_normal(scene->tracer, &hits[i]), rays[i].direction) > 0 &&
                           evaluate_opacity(&point) == 1 && evaluate_transmission(&point) == 0;
    }
    if (back_face_count < MIN_BACK_FACE_COUNT) return POINT_INTERIOR;
    /* A room whose walls face outward is distinguished from a solid by the lights in it. */
    const bool is_lit = has_local_lights(&lighting->integrator.lights) &&
                        bake_largest(estimate_point_lighting(lighting, normal_ray, worker).light) > 0;
    return is_lit ? POINT_INTERIOR : POINT_ENCLOSED;
}

bool is_inside_solid(const point_lighting *lighting, const ray *normal_ray, uint32_t worker) {
    return classify_point(lighting, normal_ray, worker) == POINT_ENCLOSED;
}

typedef struct relocation_job {
    const point_lighting *lighting;
    const bake_surface *surface;
    vertex_adjacency adjacency; /* Of the first of each set of twins. */
    ray *vertex_rays;
} relocation_job;

typedef struct exit_point {
    point_class class;
    float distance;
    bake_vec3 origin;
} exit_point;

/* Returns the first exposed point past a surface, on the segment from the vertex along `displacement`. */
static exit_point find_exit(const point_lighting *lighting, const ray *normal_ray, bake_vec3 displacement,
                            uint32_t worker) {
    const float length = bake_length(displacement);
    ray segment = {normal_ray->origin, bake_normalize(displacement), 0, length};
    for (int i = 0; i < MAX_CROSSING_COUNT; i++) {
        ray_hit hit;
        trace_rays(lighting->integrator.scene.tracer, &segment, 1, false, false, &hit);
        if (!hit.found) break;
        segment.t_min = hit.distance + bake_minf(EXIT_STEP * length, (length - hit.distance) / 2);
        const ray candidate =
            make_ray(bake_add_scaled(segment.origin, segment.direction, segment.t_min), normal_ray->direction);
        const point_class class = classify_point(lighting, &candidate, worker);
        if (class != POINT_ENCLOSED) return (exit_point){class, segment.t_min, candidate.origin};
    }
    return (exit_point){POINT_ENCLOSED, INFINITY, normal_ray->origin};
}

/* Selects the nearest exit. Inside a wall, the interior side has precedence, so that no light leaks into a room. */
static void relocate_vertex(const relocation_job *job, uint32_t vertex, uint32_t worker) {
    const bake_surface *surface = job->surface;
    const float scale = get_tracer_scale(job->lighting->integrator.scene.tracer);
    ray *normal_ray = &job->vertex_rays[vertex];
    exit_point best = {POINT_OPEN, INFINITY, normal_ray->origin};
    for (uint32_t i = job->adjacency.starts[vertex]; i < job->adjacency.starts[vertex + 1]; i++) {
        const uint32_t corner = job->adjacency.corners[i];
        const bake_vec3 position = surface->positions[vertex],
                        a = bake_sub(surface->positions[surface->indices[get_next_corner(corner)]], position),
                        b = bake_sub(surface->positions[surface->indices[get_previous_corner(corner)]], position);
        for (int k = 0; k < RAYS_PER_CORNER; k++) {
            const float t = 0.01F + 0.98F * (float)k / (RAYS_PER_CORNER - 1);
            const exit_point found = find_exit(job->lighting, normal_ray,
                                               bake_add_scaled(bake_scale(a, scale * (1 - t)), b, scale * t), worker);
            if (found.class == POINT_ENCLOSED) continue;
            if (found.class == best.class ? found.distance < best.distance : found.class == POINT_INTERIOR)
                best = found;
        }
    }
    normal_ray->origin = best.origin;
}

static bake_status relocation_task(void *user, size_t item, uint32_t worker, bake_error *) {
    const relocation_job *job = user;
    const uint32_t first = (uint32_t)item * VERTICES_PER_TASK,
                   count = min_u32(VERTICES_PER_TASK, job->surface->vertex_count - first);
    ray_hit hits[VERTICES_PER_TASK];
    trace_rays(job->lighting->integrator.scene.tracer, job->vertex_rays + first, count, false, true, hits);
    for (uint32_t vertex = first; vertex < first + count; vertex++)
        if (hits[vertex - first].found && job->surface->twins[vertex] == vertex &&
            is_inside_solid(job->lighting, &job->vertex_rays[vertex], worker))
            relocate_vertex(job, vertex, worker);
    return BAKE_OK;
}

bake_status relocate_enclosed_vertices(const point_lighting *lighting, const bake_surface *surface, const bake_run *run,
                                       ray *vertex_rays, bake_error *error) {
    relocation_job job = {lighting, surface, {}, vertex_rays};
    const uint32_t corner_count = 3 * surface->triangle_count;
    uint32_t *indices = allocate_array(corner_count, sizeof *indices);
    for (uint32_t i = 0; indices && i < corner_count; i++) indices[i] = surface->twins[surface->indices[i]];
    const bake_status status =
        indices && build_vertex_adjacency(indices, corner_count, surface->vertex_count, &job.adjacency)
            ? parallel_for(run, nullptr, divide_round_up(surface->vertex_count, VERTICES_PER_TASK), relocation_task,
                           &job, error)
            : set_memory_error(error);
    copy_to_twins(surface, vertex_rays, sizeof *vertex_rays);
    free_vertex_adjacency(&job.adjacency);
    free(indices);
    return status;
}
