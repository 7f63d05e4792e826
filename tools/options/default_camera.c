/* Classifies a scene by its floor plan, the cross section at eye height. Horizontal rays start from a grid of
 * viewpoints. A viewpoint is indoors if most of its rays hit front faces, which excludes both the open air and the
 * inside of a solid. The scene is a room if enough viewpoints are indoors. */
#include "options/default_camera.h"

#include "cli/messages.h"
#include "cli/parser.h"
#include "cli/state.h"
#include "geometry/triangle_visitor.h"

constexpr int GRID_SIZE = 5;
constexpr int RAY_COUNT = 32; /* For each viewpoint. */
constexpr int PLAN_RAY_COUNT = GRID_SIZE * GRID_SIZE * RAY_COUNT;
constexpr float EYE_HEIGHT = 0.3F;          /* As a fraction of the scene's height. */
constexpr float MIN_INDOOR_FRACTION = 0.4F; /* Of the viewpoints. */
constexpr float MIN_OPENING = 0.12F;        /* The length of the mean escape direction, over all indoor rays. */
constexpr float MAX_ESCAPE_FRACTION = 0.2F; /* Of the indoor rays, in a closed room. */

typedef struct plan_ray {
    bake_vec3 origin, direction;
    float front_distance, back_distance; /* To the closest front face and back face. */
} plan_ray;

typedef struct floor_plan {
    float height;
    plan_ray rays[PLAN_RAY_COUNT];
    plan_ray *active_rays[PLAN_RAY_COUNT]; /* Those that may hit the current box. */
    int active_count;
} floor_plan;

typedef struct viewpoint {
    bake_vec3 position;
    float distances[RAY_COUNT]; /* To a front face; 0 for a miss or a back face. */
    float distance_sum;
    int front_count, escape_count;
    bake_vec3 escape_sum; /* Of the directions of the rays that miss. */
} viewpoint;

static bool select_active_rays(void *user, bake_box box) {
    floor_plan *plan = user;
    plan->active_count = 0;
    if (box.low.y >= plan->height || box.high.y < plan->height) return false;
    const bake_vec3 center = bake_box_center(box);
    const float radius = 0.51F * hypotf(box.high.x - box.low.x, box.high.z - box.low.z);
    for (plan_ray *ray = plan->rays; ray < plan->rays + PLAN_RAY_COUNT; ray++) {
        const bake_vec3 offset = bake_sub(center, ray->origin);
        if (fabsf(bake_cross(ray->direction, offset).y) > radius) continue;
        const float distance = bake_dot(offset, ray->direction);
        if (distance + radius < 0 || distance - radius > ray->front_distance) continue;
        plan->active_rays[plan->active_count++] = ray;
    }
    return plan->active_count > 0;
}

static void intersect_triangle(void *user, const bake_mat3 *triangle) {
    const floor_plan *plan = user;
    const bake_vec3 corners[3] = {triangle->x, triangle->y, triangle->z};
    bake_vec3 segment[2] = {}; /* The front is the side of cross(segment[1] - segment[0], +Y). */
    bool is_cut = false;
    for (size_t k = 0; k < 3; k++) {
        const bake_vec3 from = corners[k], to = corners[(k + 1) % 3];
        if ((from.y < plan->height) == (to.y < plan->height)) continue;
        segment[from.y < plan->height] =
            bake_add_scaled(from, bake_sub(to, from), (plan->height - from.y) / (to.y - from.y));
        is_cut = true;
    }
    for (int i = 0; is_cut && i < plan->active_count; i++) {
        plan_ray *ray = plan->active_rays[i];
        const bake_vec3 start = bake_sub(segment[0], ray->origin), end = bake_sub(segment[1], ray->origin);
        const float start_side = bake_cross(ray->direction, start).y, end_side = bake_cross(ray->direction, end).y;
        if ((start_side < 0) == (end_side < 0)) continue;
        const float distance = bake_dot(
            bake_add_scaled(start, bake_sub(end, start), start_side / (start_side - end_side)), ray->direction);
        float *closest = start_side < 0 ? &ray->back_distance : &ray->front_distance;
        if (distance > 0) *closest = fminf(*closest, distance);
    }
}

static bake_vec3 get_ray_direction(int index) {
    const float azimuth = 2 * (float)BAKE_PI * (float)index / RAY_COUNT;
    return bake_v3(sinf(azimuth), 0, cosf(azimuth));
}

/* Returns the distance to the closest hit, negated for a back face, or INFINITY for a miss. A front face takes
 * precedence over a coincident back face. */
static float get_signed_distance(const plan_ray *ray) {
    return ray->front_distance <= 1.001F * ray->back_distance ? ray->front_distance : -ray->back_distance;
}

static viewpoint summarize_viewpoint(const plan_ray *rays) {
    viewpoint point = {.position = rays->origin};
    for (int i = 0; i < RAY_COUNT; i++) {
        const float distance = get_signed_distance(&rays[i]);
        if (isinf(distance)) {
            point.escape_count++;
            point.escape_sum = bake_add(point.escape_sum, rays[i].direction);
        } else if (distance > 0) {
            point.front_count++;
            point.distances[i] = distance;
            point.distance_sum += distance;
        }
    }
    return point;
}

/* Moves back from `point` along the horizontal axis with the longest view through it. */
static camera_setup create_interior_camera(const viewpoint *point) {
    int best_index = 0;
    float best_length = 0;
    for (int i = 0; i < RAY_COUNT; i += RAY_COUNT / 4) {
        const float length = point->distances[i] + point->distances[(i + RAY_COUNT / 2) % RAY_COUNT];
        if (length <= 1.01F * best_length) continue;
        best_index = i;
        best_length = length;
    }
    const bake_vec3 eye =
        bake_add_scaled(point->position, get_ray_direction(best_index), 0.6F * point->distances[best_index]);
    return (camera_setup){{360.0F * (float)best_index / RAY_COUNT, 0}, 1, 60, {eye.x, eye.y, eye.z}};
}

/* Orders the grid coordinates from the middle outward, so that the middle wins ties: 0.5, 0.3, 0.7, 0.1, 0.9. */
static float get_grid_fraction(int index) {
    const int offset = index % 2 ? -(index + 1) / 2 : index / 2;
    return 0.5F + (float)offset / GRID_SIZE;
}

static void trace_floor_plan(const bake_scene *scene, bake_box bounds, floor_plan *plan) {
    const bake_vec3 extent = bake_sub(bounds.high, bounds.low);
    plan->height = bounds.low.y + EYE_HEIGHT * extent.y;
    for (int i = 0; i < GRID_SIZE * GRID_SIZE; i++) {
        const bake_vec3 fractions = {get_grid_fraction(i % GRID_SIZE), EYE_HEIGHT, get_grid_fraction(i / GRID_SIZE)};
        for (int k = 0; k < RAY_COUNT; k++)
            plan->rays[i * RAY_COUNT + k] =
                (plan_ray){bake_add(bounds.low, bake_mul(fractions, extent)), get_ray_direction(k), INFINITY, INFINITY};
    }
    cli_check(
        visit_baked_triangles(scene, &(triangle_visitor){select_active_rays, intersect_triangle, plan}, &cli.error),
        nullptr);
}

camera_setup choose_scene_camera(const bake_scene *scene, bake_box bounds) {
    floor_plan plan;
    trace_floor_plan(scene, bounds, &plan);
    viewpoint most_open = {};
    bake_vec3 escape_sum = {};
    int indoor_count = 0, escape_count = 0;
    for (int i = 0; i < PLAN_RAY_COUNT; i += RAY_COUNT) {
        const viewpoint point = summarize_viewpoint(&plan.rays[i]);
        if (2 * point.front_count <= RAY_COUNT) continue;
        indoor_count++;
        escape_count += point.escape_count;
        escape_sum = bake_add(escape_sum, point.escape_sum);
        if (point.distance_sum > 1.05F * most_open.distance_sum) most_open = point;
    }

    if ((float)indoor_count < MIN_INDOOR_FRACTION * GRID_SIZE * GRID_SIZE) return exterior_camera;
    const float ray_count = (float)(indoor_count * RAY_COUNT);
    if (bake_length(escape_sum) > MIN_OPENING * ray_count) {
        const long octant = lrintf(atan2f(escape_sum.x, escape_sum.z) * 4 / (float)BAKE_PI);
        return (camera_setup){{45 * (float)octant, 0}, 1.25F, exterior_camera.field_of_view, {NAN}};
    }
    return (float)escape_count < MAX_ESCAPE_FRACTION * ray_count ? create_interior_camera(&most_open) : exterior_camera;
}

camera_setup choose_default_camera(const bake_surface *surface) {
    return choose_scene_camera(init_surface_scene(&(surface_scene){}, surface), bake_surface_bounds(surface));
}

void cli_apply_default_camera(camera_setup camera) {
    if (cli_is_given("orbit") || cli_is_given("zoom") || cli_is_given("eye")) return;
    if (cli_is_given("fov")) camera.field_of_view = cli_camera.field_of_view;
    cli_camera = camera;
}
