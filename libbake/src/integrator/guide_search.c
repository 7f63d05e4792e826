/* A receiver that gets most of its light from a few of its pilot rays needs a guide. If such a ray hit a lit surface,
 * the guide belongs there. If it escaped, the guide belongs where it passed an opening, which is as far away as the
 * surfaces that the rays around it hit. These focal points are then covered with spheres. */
#include "integrator/guide_search.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "core/status.h"
#include "integrator/receiver.h"
#include "integrator/visibility.h"
#include "raytrace/ray_queries.h"

constexpr uint32_t PILOT_RAY_COUNT = 256;    /* For each pilot receiver. */
constexpr uint32_t MAX_RECEIVER_POINTS = 8;  /* A ray is bright if it carries more than 1 / this of the light. */
constexpr float RING_RADIUS = 0.3F;          /* The tangent of the largest angle between a ray and those around it. */
constexpr uint32_t MIN_INDOOR_ROUNDS = 1024; /* Of all receivers together. */
constexpr uint32_t MAX_ROUND_COUNT = 16;
constexpr uint32_t MIN_GUIDE_POINTS = 4;
constexpr float GUIDE_PENALTY = 12; /* The log-likelihood that another guide must add. */
constexpr float MAX_RELATIVE_RADIUS =
    0.35F; /* A guide that is larger, over its receivers' distance, gains too little. */

typedef struct focal_point {
    bake_vec3 position, receiver;
    float radiance;
    bool is_portal;
} focal_point;

typedef struct search_job {
    path_integrator integrator;
    receiver_set receivers;
    uint32_t pilot_count, *point_counts;
    focal_point *points; /* MAX_RECEIVER_POINTS for each pilot receiver. */
    path_batch *batches;
} search_job;

/* Returns the distance at which an escaping ray passes through an opening, or 0 if most rays around it escape too. */
static float find_opening(const traced_scene *scene, const ray *escaping) {
    const bake_mat3 frame = build_orthonormal_frame(escaping->direction);
    ray rays[RAY_PACKET_SIZE];
    ray_hit hits[RAY_PACKET_SIZE];
    bake_vec3 throughputs[RAY_PACKET_SIZE] = {};
    for (uint32_t i = 0; i < RAY_PACKET_SIZE; i++) {
        const float turns = (float)i / RAY_PACKET_SIZE, radius = RING_RADIUS / (float)(1U << i % 2);
        rays[i] = make_ray(escaping->origin,
                           bake_apply(&frame, bake_v3(radius * cos_turns(turns), radius * sin_turns(turns), 1)));
    }
    trace_stochastic_alpha(scene, rays, RAY_PACKET_SIZE, true, false, 0, throughputs, hits);
    float distances[RAY_PACKET_SIZE];
    size_t count = 0;
    for (uint32_t i = 0; i < RAY_PACKET_SIZE; i++)
        if (hits[i].found) distances[count++] = hits[i].distance;
    qsort(distances, count, sizeof *distances, compare_floats);
    return 2 * count > RAY_PACKET_SIZE ? distances[count / 2] : 0;
}

/* Sets `radiance` to the environment or to the light-sampled direct light of each ray's hit. Overwrites the paths. */
static void estimate_direct_radiance(const path_integrator *integrator, path_batch *paths, uint32_t seed,
                                     float *radiance) {
    bake_vec3 colors[PILOT_RAY_COUNT] = {};
    for (uint32_t i = 0; i < PILOT_RAY_COUNT && !integrator->lights.scene; i++)
        if (!paths->hits[i].found) colors[i] = paths->throughputs[i];
    if (integrator->lights.scene) accumulate_emission(integrator, paths, colors);
    for (uint32_t i = 0; i < PILOT_RAY_COUNT; i++)
        if (paths->hits[i].found) colors[i] = bake_v3(0, 0, 0); /* Light sampling finds emitters. */
    if (integrator->bounce_limit > 0) accumulate_direct_lighting(integrator, paths, seed, colors);
    for (uint32_t i = 0; i < PILOT_RAY_COUNT; i++) radiance[i] = bake_sum(colors[i]);
}

/* Returns the number of rays that escaped. */
static uint32_t trace_pilot_round(const search_job *job, size_t item, const ray *source, uint32_t seed,
                                  path_batch *paths) {
    sample_point samples[PILOT_RAY_COUNT];
    for (uint32_t i = 0; i < PILOT_RAY_COUNT; i += STRATA_PER_TILE)
        sample_tile_strata(make_strata(PILOT_RAY_COUNT), i / STRATA_PER_TILE, seed, samples + i);
    paths->count = PILOT_RAY_COUNT;
    for (uint32_t i = 0; i < PILOT_RAY_COUNT; i++) {
        paths->rays[i] = make_ray(source->origin, sample_receiver_direction(source->direction, samples[i]));
        paths->normals[i] = source->direction;
        paths->pdfs[i] = evaluate_receiver_pdf(source->direction, paths->rays[i].direction) + 1e-20F;
    }
    trace_primary_rays(&job->integrator, paths, false, seed);
    float radiance[PILOT_RAY_COUNT], total = 0;
    estimate_direct_radiance(&job->integrator, paths, seed, radiance);
    uint32_t escape_count = 0;
    for (uint32_t i = 0; i < PILOT_RAY_COUNT; i++) {
        total += radiance[i];
        escape_count += !paths->hits[i].found;
    }
    for (uint32_t i = 0; i < PILOT_RAY_COUNT && job->point_counts[item] < MAX_RECEIVER_POINTS; i++) {
        if (!(radiance[i] * MAX_RECEIVER_POINTS > total)) continue;
        const ray *bright = &paths->rays[i];
        const float distance =
            paths->hits[i].found ? paths->hits[i].distance : find_opening(&job->integrator.scene, bright);
        if (distance > 0)
            job->points[item * MAX_RECEIVER_POINTS + job->point_counts[item]++] =
                (focal_point){bake_add_scaled(bright->origin, bright->direction, distance), bright->origin, radiance[i],
                              !paths->hits[i].found};
    }
    return escape_count;
}

/* A small window takes as many rays to find in a small bake as in a large one, so its indoor receivers trace more
 * rounds. */
static bake_status find_focal_points(void *user, size_t item, uint32_t worker, bake_error *) {
    const search_job *job = user;
    const uint32_t seed = hash_pair(0, (uint32_t)item),
                   round_count = min_u32(divide_round_up(MIN_INDOOR_ROUNDS, job->pilot_count), MAX_ROUND_COUNT);
    const ray *source = sample_receiver_set(job->receivers, (uint32_t)item, job->pilot_count, seed);
    for (uint32_t round = 0; round < round_count; round++)
        if (trace_pilot_round(job, item, source, seed + round, &job->batches[worker]) > MAX_RECEIVER_POINTS) break;
    return BAKE_OK;
}

typedef struct candidate_guide {
    guide item;
    uint32_t point_count, index;
} candidate_guide;

/* The radius allows for the parts of the source that few points would miss. */
static guide fit_guide(const focal_point *points, uint32_t count, bake_box bounds, float *mean_distance) {
    guide result = {.region = bake_box_empty(), .center = bake_box_center(bounds), .is_portal = points[0].is_portal};
    *mean_distance = 0;
    for (const focal_point *point = points; point < points + count; point++) {
        result.radius = bake_maxf(result.radius, bake_length(bake_sub(point->position, result.center)));
        result.radiance += point->radiance / (float)count;
        result.region = bake_box_with(result.region, point->receiver);
        *mean_distance += bake_length(bake_sub(point->position, point->receiver)) / (float)count;
    }
    result.radius = result.radius * (1.05F + 4 / (float)count) + 2e-3F * *mean_distance;
    result.region = bake_box_with(result.region, result.center);
    const float margin = bake_box_extent(result.region) * (0.15F + 1 / (float)count);
    result.region = (bake_box){bake_sub(result.region.low, bake_v3(margin, margin, margin)),
                               bake_add(result.region.high, bake_v3(margin, margin, margin))};
    return result;
}

/* Moves the points for which dot(position, axis) is below `limit` to the front, and returns their count. */
static uint32_t partition_points(focal_point *points, uint32_t count, bake_vec3 axis, float limit) {
    uint32_t front_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (!(bake_dot(points[i].position, axis) < limit)) continue;
        const focal_point point = points[i];
        points[i] = points[front_count];
        points[front_count++] = point;
    }
    return front_count;
}

/* Covers the points with one sphere or with those of its two halves, whichever describes them better as a mixture of
 * uniform disks. Appends the useful spheres, and returns the negative log-likelihood plus their penalties. Too few
 * points for a sphere cost `outlier_cost` each. */
static float cover_points(focal_point *points, uint32_t count, float outlier_cost, candidate_guide *guides,
                          uint32_t *guide_count) {
    if (count < MIN_GUIDE_POINTS) return (float)count * outlier_cost;
    bake_box bounds = bake_box_empty();
    for (uint32_t i = 0; i < count; i++) bounds = bake_box_with(bounds, points[i].position);
    float mean_distance;
    const guide whole = fit_guide(points, count, bounds, &mean_distance);
    const float point_cost = logf(whole.radius * whole.radius / (float)count),
                whole_cost = (float)count * point_cost + GUIDE_PENALTY;
    const bool is_useful = whole.radius < MAX_RELATIVE_RADIUS * mean_distance;
    const bake_vec3 sides = bake_sub(bounds.high, bounds.low), axis = sides.x == bake_largest(sides) ? bake_v3(1, 0, 0)
                                                                      : sides.y == bake_largest(sides)
                                                                          ? bake_v3(0, 1, 0)
                                                                          : bake_v3(0, 0, 1);
    const uint32_t front_count = partition_points(points, count, axis, bake_dot(whole.center, axis)),
                   first_guide = *guide_count;
    if (front_count > 0 && front_count < count) {
        const float half_outlier_cost = point_cost + logf((float)count);
        float split_cost = cover_points(points, front_count, half_outlier_cost, guides, guide_count);
        split_cost += cover_points(points + front_count, count - front_count, half_outlier_cost, guides, guide_count);
        if (split_cost < whole_cost) return split_cost;
    }
    *guide_count = first_guide;
    if (is_useful) guides[(*guide_count)++] = (candidate_guide){whole, count, first_guide};
    return whole_cost;
}

/* Most points first. The index breaks ties, so that the order is the same with any qsort. */
static int compare_candidates(const void *a, const void *b) {
    const candidate_guide *first = a, *second = b;
    const int order = compare_u32(&second->point_count, &first->point_count);
    return order ? order : compare_u32(&first->index, &second->index);
}

static bake_status search_guides(search_job *job, candidate_guide *candidates, const bake_run *run, guide_set *out,
                                 bake_error *error) {
    TRY(parallel_for(run, nullptr, job->pilot_count, find_focal_points, job, error));
    focal_point *points = job->points;
    uint32_t count = 0, portal_count = 0, candidate_count = 0;
    for (size_t item = 0; item < job->pilot_count; item++)
        for (uint32_t i = 0; i < job->point_counts[item]; i++) {
            const focal_point point = points[count++] = points[item * MAX_RECEIVER_POINTS + i];
            if (!point.is_portal) continue;
            points[count - 1] = points[portal_count];
            points[portal_count++] = point;
        }
    cover_points(points, portal_count, 0, candidates, &candidate_count);
    cover_points(points + portal_count, count - portal_count, 0, candidates, &candidate_count);
    qsort(candidates, candidate_count, sizeof *candidates, compare_candidates);
    for (; out->count < min_u32(candidate_count, MAX_GUIDES); out->count++)
        out->items[out->count] = candidates[out->count].item;
    return BAKE_OK;
}

bake_status find_guides(const path_integrator *integrator, receiver_set receivers, uint32_t ray_count,
                        path_batch *batches, const bake_run *run, guide_set *out, bake_error *error) {
    out->count = 0;
    if (receivers.count == 0) return BAKE_OK;
    search_job job = {.integrator = {.scene = integrator->scene,
                                     .bounce_limit = min_u32(integrator->bounce_limit, 1),
                                     .lights = integrator->lights},
                      .receivers = receivers,
                      .pilot_count = divide_round_up(ray_count, PILOT_RAY_COUNT),
                      .batches = batches};
    const size_t capacity = (size_t)job.pilot_count * MAX_RECEIVER_POINTS;
    job.point_counts = allocate_array(job.pilot_count, sizeof *job.point_counts);
    job.points = allocate_array(capacity, sizeof *job.points);
    candidate_guide *candidates = allocate_array(capacity / MIN_GUIDE_POINTS, sizeof *candidates);
    const bake_status status = job.point_counts && job.points && candidates
                                   ? search_guides(&job, candidates, run, out, error)
                                   : set_memory_error(error);
    free(job.point_counts);
    free(job.points);
    free(candidates);
    return status;
}
