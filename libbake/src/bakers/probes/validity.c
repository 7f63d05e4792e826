/* Back faces alone cannot identify a probe inside geometry, because a level may use either winding order. But light
 * does not reach such a probe. Probes that see their neighbors form a region, which is "reached" if enough of its rays
 * escape or find a light. Any other region is a solid or a sealed room. A probe in a thin solid moves through a nearby
 * surface that has a reached region behind it. Otherwise it stays, and is invalid if it sees back faces. */
#include "bakers/probes/validity.h"

#include "bakers/probes/fixed_rays.h"
#include "bakers/probes/grid.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "core/status.h"
#include "math/sampling.h"
#include "raytrace/proximity.h"
#include "raytrace/ray_queries.h"

constexpr int SURVEY_RAY_COUNT = 32;
constexpr int MIN_BACK_FACE_COUNT = SURVEY_RAY_COUNT / 4; /* Boxes that overlap show front faces inside each other. */
constexpr int SEARCH_BOUNCE_COUNT = 3;
constexpr float SEARCH_ALBEDO = 0.5F;
constexpr float MIN_OPEN_FRACTION = 0.02F; /* A region with this much open sky above it needs no search. */
constexpr float MIN_LIGHT = 3e-4F;         /* Of the sky's. Less comes through cracks in the mesh. */
constexpr int MAX_EXIT_COUNT = 4;
constexpr float MAX_OFFSET = 0.49F; /* In cells. */

/* In units of a cell's shortest side. */
constexpr float CLEARANCE = 0.15F;
constexpr float MAX_THICKNESS = 0.75F;          /* Of a solid that a probe leaves. */
constexpr float MAX_BACK_FACE_THICKNESS = 2.5F; /* The same, where back faces show that it is a solid. */

typedef struct probe_state {
    float light; /* The fraction of its rays that find light. */
    bool is_reached, is_visited;
    uint8_t links; /* Bit a is set if the next probe on axis a is visible. */
} probe_state;

typedef struct validity_job {
    const traced_scene *scene;
    const light_set *lights;
    const bake_probes *probes;
    probe_position *positions;
    probe_state *states;
    bake_vec3 *origins; /* In tracer space, before any probe leaves a solid. */
    uint32_t *region;   /* The probes of one region. */
    bake_vec3 directions[SURVEY_RAY_COUNT];
} validity_job;

/* A probe's cell, in tracer space. */
typedef struct cell_frame {
    probe_grid grid;
    bake_vec3 center, max_offset;
    float min_side, scale;
} cell_frame;

typedef struct survey {
    ray rays[SURVEY_RAY_COUNT];
    ray_hit hits[SURVEY_RAY_COUNT];
} survey;

static cell_frame get_cell_frame(const validity_job *job, uint32_t probe) {
    const probe_grid grid = find_probe_grid(job->probes, probe);
    const float scale = get_tracer_scale(job->scene->tracer);
    return (cell_frame){
        grid, transform_to_tracer_space(job->scene->tracer, get_cell_center(&grid, get_probe_cell(&grid, probe))),
        bake_scale(grid.cell_size, MAX_OFFSET * scale), get_min_component(grid.cell_size) * scale, scale};
}

/* Grids and floors both tend to have round coordinates, and a probe in a floor's plane would see both sides. */
static bake_vec3 get_initial_origin(const cell_frame *cell) {
    return bake_add(cell->center, bake_mul(cell->max_offset, bake_v3(0.0014F, 0.0038F, 0.0022F)));
}

/* Each probe turns the directions by its own angle, so that together they find small openings. */
static void trace_survey(const validity_job *job, uint32_t probe, bake_vec3 origin, float range, survey *out) {
    const float turns = convert_to_unit_float(hash_pair(0, probe)), cosine = cos_turns(turns), sine = sin_turns(turns);
    for (uint32_t i = 0; i < SURVEY_RAY_COUNT; i++) {
        const bake_vec3 d = job->directions[i];
        out->rays[i] = (ray){origin, {cosine * d.x - sine * d.y, d.z, sine * d.x + cosine * d.y}, 0, range};
    }
    trace_fixed_rays(job->scene, out->rays, SURVEY_RAY_COUNT, false, false, probe, out->hits);
}

static float get_lit_fraction(const traced_scene *scene, const ray_hit *hits) {
    float sum = 0;
    for (size_t i = 0; i < SURVEY_RAY_COUNT; i++)
        if (!hits[i].found || bake_largest(get_material_point(scene, &hits[i]).mesh->material.emission) > 0) sum++;
    return sum / SURVEY_RAY_COUNT;
}

static ray_hit trace_one_ray(const validity_job *job, uint32_t probe, ray query) {
    ray_hit hit;
    trace_fixed_rays(job->scene, &query, 1, false, false, probe, &hit);
    return hit;
}

/* Returns `origin`, moved to CLEARANCE from the surfaces near it, or to the middle of a narrower gap. */
static bake_vec3 move_from_surfaces(const validity_job *job, uint32_t probe, const cell_frame *cell, bake_vec3 origin) {
    const float clearance = CLEARANCE * cell->min_side;
    if (!may_have_geometry_within(job->scene->tracer, origin, clearance)) return origin;
    survey near;
    trace_survey(job, probe, origin, 1.5F * clearance, &near);
    bake_vec3 move = {};
    for (uint32_t i = 0; i < SURVEY_RAY_COUNT; i++) {
        if (!near.hits[i].found) continue;
        const bake_vec3 normal = get_exit_normal(job->scene, &near.hits[i], near.rays[i].direction);
        const float distance =
            near.hits[i].distance * bake_dot(normal, near.rays[i].direction) - bake_dot(move, normal);
        move = bake_add_scaled(move, normal, bake_minf(distance - clearance, 0));
    }
    const bake_vec3 target = bake_min(bake_max(bake_add(origin, move), bake_sub(cell->center, cell->max_offset)),
                                      bake_add(cell->center, cell->max_offset));
    ray path = make_segment(origin, target);
    const float length = path.t_max;
    if (length == 0) return origin;
    path.t_max += clearance;
    const ray_hit obstacle = trace_one_ray(job, probe, path);
    return bake_add_scaled(origin, path.direction,
                           obstacle.found ? obstacle.distance * length / (length + clearance) : length);
}

static bake_status find_origin(void *user, size_t item, uint32_t, bake_error *) {
    const validity_job *job = user;
    const cell_frame cell = get_cell_frame(job, (uint32_t)item);
    job->origins[item] = move_from_surfaces(job, (uint32_t)item, &cell, get_initial_origin(&cell));
    return BAKE_OK;
}

/* Traces the segments to the next probe on each axis, and one ray toward the sky. */
static bake_status link_neighbors(void *user, size_t item, uint32_t, bake_error *) {
    const validity_job *job = user;
    const uint32_t probe = (uint32_t)item;
    const probe_grid grid = find_probe_grid(job->probes, probe);
    ray rays[4];
    ray_hit hits[4];
    for (uint32_t axis = 0; axis < 3; axis++)
        rays[axis] = make_segment(job->origins[probe], job->origins[get_neighbor(&grid, probe, 2 * axis + 1)]);
    rays[3] = make_ray(job->origins[probe], bake_v3(0.028F, 0.9988F, 0.04F));
    trace_fixed_rays(job->scene, rays, 4, false, true, probe, hits);
    job->states[probe].light = hits[3].found ? 0 : 1;
    for (uint32_t axis = 0; axis < 3; axis++) job->states[probe].links |= (uint8_t)(!hits[axis].found << axis);
    return BAKE_OK;
}

/* Lists the region of `seed` in job->region, and returns its size. */
static uint32_t collect_region(const validity_job *job, uint32_t seed) {
    const probe_grid grid = find_probe_grid(job->probes, seed);
    uint32_t size = 1;
    job->region[0] = seed;
    job->states[seed].is_visited = true;
    for (uint32_t i = 0; i < size; i++)
        for (uint32_t direction = 0; direction < 6; direction++) {
            const uint32_t probe = job->region[i], neighbor = get_neighbor(&grid, probe, direction);
            if (job->states[neighbor].is_visited ||
                !(job->states[direction % 2 ? probe : neighbor].links >> direction / 2 & 1))
                continue;
            job->states[neighbor].is_visited = true;
            job->region[size++] = neighbor;
        }
    return size;
}

/* Marks the regions whose mean light is at least `min_light` as reached. */
static void mark_regions(const validity_job *job, uint32_t count, float min_light) {
    for (uint32_t probe = 0; probe < count; probe++) job->states[probe].is_visited = job->states[probe].is_reached;
    for (uint32_t probe = 0; probe < count; probe++) {
        if (job->states[probe].is_visited) continue;
        const uint32_t size = collect_region(job, probe);
        double light = 0;
        for (uint32_t i = 0; i < size; i++) light += job->states[job->region[i]].light;
        for (uint32_t i = 0; i < size; i++) job->states[job->region[i]].is_reached = light >= (double)min_light * size;
    }
}

/* Returns the fraction of `count` receivers that one shadow ray each, for each kind, connects to a punctual light or an
 * emitter. Those may be far too small for the survey's rays to hit. */
static float sample_local_lights(const validity_job *job, uint32_t probe, const ray *normal_rays, uint32_t count,
                                 uint32_t seed) {
    if (!has_local_lights(job->lights)) return 0;
    ray rays[2 * SURVEY_RAY_COUNT];
    ray_hit hits[2 * SURVEY_RAY_COUNT];
    uint32_t ray_count = 0, visible_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        const ray *source = &normal_rays[i];
        const sample_point point = sample_sobol(i, seed);
        const light_sample samples[2] = {
            has_area_lights(job->lights) ? sample_area_light(job->lights, source->origin, source->direction, point)
                                         : (light_sample){},
            job->lights->punctual_count ? sample_punctual_light(job->lights, source->origin, source->direction, point.u)
                                        : (light_sample){}};
        for (const light_sample *light = samples; light < samples + 2; light++)
            if (bake_largest(light->value) > 0 && isfinite(light->distance) &&
                bake_dot(light->direction, source->direction) >= 0)
                rays[ray_count++] = make_shadow_ray(source->origin, light);
    }
    trace_fixed_rays(job->scene, rays, ray_count, false, true, probe, hits);
    for (uint32_t i = 0; i < ray_count; i++) visible_count += !hits[i].found;
    return (float)visible_count / (float)count;
}

/* Estimates the light at a probe that is not yet reached, along paths of a few bounces. */
static bake_status search_light(void *user, size_t item, uint32_t, bake_error *) {
    const validity_job *job = user;
    const uint32_t probe = (uint32_t)item;
    if (job->states[probe].is_reached) return BAKE_OK;
    survey paths;
    trace_survey(job, probe, job->origins[probe], INFINITY, &paths);
    float light = get_lit_fraction(job->scene, paths.hits) +
                  sample_local_lights(job, probe, &(ray){.origin = job->origins[probe]}, 1, probe);
    float throughput = 1;
    for (uint32_t bounce = 1; bounce < SEARCH_BOUNCE_COUNT && light == 0; bounce++) {
        uint32_t hit_indices[SURVEY_RAY_COUNT];
        ray normal_rays[SURVEY_RAY_COUNT];
        spawn_rays(job->scene->tracer, paths.rays, paths.hits, SURVEY_RAY_COUNT, hit_indices, normal_rays);
        for (uint32_t i = 0; i < SURVEY_RAY_COUNT; i++) {
            const bake_mat3 frame = build_orthonormal_frame(normal_rays[i].direction);
            const sample_point point = sample_sobol(i, hash_pair(probe, bounce));
            paths.rays[i] = make_ray(normal_rays[i].origin, bake_apply(&frame, sample_cosine_hemisphere(point)));
        }
        trace_fixed_rays(job->scene, paths.rays, SURVEY_RAY_COUNT, false, false, probe, paths.hits);
        throughput *= SEARCH_ALBEDO;
        light =
            throughput * (get_lit_fraction(job->scene, paths.hits) +
                          sample_local_lights(job, probe, normal_rays, SURVEY_RAY_COUNT, hash_pair(~probe, bounce)));
    }
    job->states[probe].light = light;
    return BAKE_OK;
}

/* Returns how many of the 26 neighbors of `probe` are reached and see `point`. */
static uint32_t count_visible_neighbors(const validity_job *job, uint32_t probe, const probe_grid *grid,
                                        bake_vec3 point) {
    survey view;
    uint32_t count = 0;
    for (uint32_t k = 0; k < 27; k++) {
        uint32_t neighbor = probe;
        for (uint32_t axis = 0, digits = k; axis < 3; axis++, digits /= 3)
            if (digits % 3) neighbor = get_neighbor(grid, neighbor, 2 * axis + digits % 3 - 1);
        if (job->states[neighbor].is_reached) view.rays[count++] = make_segment(point, job->origins[neighbor]);
    }
    trace_fixed_rays(job->scene, view.rays, count, false, true, probe, view.hits);
    uint32_t visible_count = 0;
    for (uint32_t i = 0; i < count; i++) visible_count += !view.hits[i].found;
    return visible_count;
}

static bool sees_light(const validity_job *job, uint32_t probe, bake_vec3 point) {
    survey view;
    trace_survey(job, probe, point, INFINITY, &view);
    return get_lit_fraction(job->scene, view.hits) > 0;
}

/* Tries the surfaces around a probe that is not reached, and takes the exit that the fewest other probes see: that
 * space needs it most. Returns whether the probe is valid. */
static bool leave_solid(const validity_job *job, uint32_t probe, const cell_frame *cell, bake_vec3 *origin) {
    const bake_vec3 start = get_initial_origin(cell);
    survey view;
    trace_survey(job, probe, start, INFINITY, &view);
    bake_vec3 normals[SURVEY_RAY_COUNT];
    float distances[SURVEY_RAY_COUNT];
    uint32_t back_face_count = 0;
    for (uint32_t i = 0; i < SURVEY_RAY_COUNT; i++) {
        normals[i] = view.hits[i].found ? get_geometric_normal(job->scene->tracer, &view.hits[i]) : (bake_vec3){};
        const float cosine = bake_dot(normals[i], view.rays[i].direction);
        back_face_count += cosine > 0;
        normals[i] = bake_scale(normals[i], cosine < 0 ? -1 : 1);
        distances[i] = cosine == 0 ? INFINITY : view.hits[i].distance * fabsf(cosine);
    }
    const bool is_solid = back_face_count >= MIN_BACK_FACE_COUNT;
    uint32_t min_neighbor_count = UINT32_MAX;
    for (uint32_t attempt = 0; attempt < MAX_EXIT_COUNT; attempt++) {
        uint32_t nearest = 0;
        for (uint32_t i = 1; i < SURVEY_RAY_COUNT; i++) nearest = distances[i] < distances[nearest] ? i : nearest;
        const bake_vec3 normal = normals[nearest];
        const float distance = distances[nearest];
        if (!isfinite(distance)) break;
        for (uint32_t i = 0; i < SURVEY_RAY_COUNT; i++)
            if (bake_dot(normals[i], normal) > 0.9F) distances[i] = INFINITY;
        const bake_vec3 outside = bake_add_scaled(start, normal, distance + 0.02F * cell->min_side);
        if (bake_largest(bake_sub(bake_abs(bake_sub(outside, cell->center)), cell->max_offset)) > 0) continue;
        const float max_thickness = (is_solid ? MAX_BACK_FACE_THICKNESS : MAX_THICKNESS) * cell->min_side;
        if (!trace_one_ray(job, probe, (ray){start, bake_scale(normal, -1), 0, max_thickness - distance}).found)
            continue;
        const uint32_t neighbor_count = count_visible_neighbors(job, probe, &cell->grid, outside);
        if (neighbor_count >= min_neighbor_count || (neighbor_count == 0 && !sees_light(job, probe, outside))) continue;
        min_neighbor_count = neighbor_count;
        *origin = outside;
    }
    if (min_neighbor_count == UINT32_MAX) return !is_solid;
    *origin = move_from_surfaces(job, probe, cell, *origin);
    return true;
}

static bake_status finish_position(void *user, size_t item, uint32_t, bake_error *) {
    const validity_job *job = user;
    const cell_frame cell = get_cell_frame(job, (uint32_t)item);
    bake_vec3 origin = job->origins[item];
    const bool is_valid = job->states[item].is_reached || leave_solid(job, (uint32_t)item, &cell, &origin);
    job->positions[item] = (probe_position){bake_scale(bake_sub(origin, cell.center), 1 / cell.scale), is_valid};
    return BAKE_OK;
}

static bake_status run_passes(validity_job *job, uint32_t count, const bake_run *run, bake_error *error) {
    if (!job->states || !job->origins || !job->region) return set_memory_error(error);
    for (uint32_t i = 0; i < SURVEY_RAY_COUNT; i++) job->directions[i] = sample_fibonacci_sphere(i, SURVEY_RAY_COUNT);
    TRY(parallel_for(run, nullptr, count, find_origin, job, error));
    TRY(parallel_for(run, nullptr, count, link_neighbors, job, error));
    mark_regions(job, count, MIN_OPEN_FRACTION);
    TRY(parallel_for(run, "placing", count, search_light, job, error));
    mark_regions(job, count, MIN_LIGHT);
    return parallel_for(run, nullptr, count, finish_position, job, error);
}

bake_status position_probes(const traced_scene *scene, const light_set *lights, const bake_probes *probes,
                            const bake_run *run, probe_position *positions, bake_error *error) {
    const uint32_t count = bake_probe_total_count(probes);
    validity_job job = {.scene = scene,
                        .lights = lights,
                        .probes = probes,
                        .positions = positions,
                        .states = allocate_array(count, sizeof *job.states),
                        .origins = allocate_array(count, sizeof *job.origins),
                        .region = allocate_array(count, sizeof *job.region)};
    const bake_status status = run_passes(&job, count, run, error);
    free(job.states);
    free(job.origins);
    free(job.region);
    return status;
}
