/* Adaptive subdivision. A pre-pass estimates the direct light at a triangle's corners and at test points: the midpoints
 * of its edges, and the feature points on it. Its error is the largest difference between a test point and the
 * interpolated corners, in units of the tolerance. Each round splits the triangles with the largest error x length.
 *
 * All points use the same directions, so most of the noise cancels in those differences, and the result does not depend
 * on the bake's seed or sample count. Bounces are too noisy to compare. They vary on the scale of the distance to the
 * surrounding surfaces (Ward et al. 1988), so that distance limits the edges in interiors. */
#include <bake/refine.h>

#include "bakers/mesh/enclosure.h"
#include "bakers/mesh/features.h"
#include "bakers/mesh/point_lighting.h"
#include "core/parallel.h"
#include "core/status.h"
#include "geometry/bisection.h"
#include "geometry/subdivide.h"
#include "integrator/light_sources.h"
#include "raytrace/vertex_rays.h"

#include <float.h>

constexpr int MAX_ROUND_COUNT = 128;
constexpr int MAX_TESTS_PER_ROUND = 8192;
/* A round tests, and selects for splitting, at most the remaining node budget over these. */
constexpr int TEST_BUDGET_DIVISOR = 10;
constexpr int SPLIT_BUDGET_DIVISOR = 24;

constexpr float VISIBILITY_TOLERANCE = 0.025F; /* Times the square root of the visibility. */
constexpr float VISIBILITY_NOISE = 1.5F / POINT_SAMPLE_COUNT;
constexpr float LIGHT_TOLERANCE = 0.04F;         /* Of the brightest of the points. */
constexpr float TYPICAL_LIGHT_TOLERANCE = 0.01F; /* Of the light that is typical of the scene. */
constexpr float MAX_ERROR = 8;

/* Edges are split only if they are longer than these fractions. */
constexpr float MIN_INPUT_EDGE = 1.0F / 24;            /* Of the feature size, for the input's triangles. */
constexpr float MIN_EDGE = 1.0F / 48;                  /* Of the feature size, for their parts. */
constexpr float MIN_BOUNCE_EDGE = 1.0F / 6;            /* Of the object size, */
constexpr float BOUNCE_DISTANCE = 1.0F / 3;            /* and of the mean hit distance, for bounces. */
constexpr float MIN_RESOLVED_EDGE = 256 * FLT_EPSILON; /* Of the coordinates. */

typedef struct light_probe {
    point_estimate estimate;
    bool is_requested, is_enclosed;
} light_probe;

typedef struct probe_request {
    uint32_t probe, node;
    bake_vec3 position, normal;
} probe_request;

typedef struct ranked_node {
    float priority;
    uint32_t index;
} ranked_node;

typedef struct refinement {
    bake_surface surface;
    const mesh_components *components;
    path_integrator integrator;
    point_lighting lighting;
    surface_features features; /* Each point's `triangle` is the leaf that contains it. */
    bisection tree;
    dynamic_array probes;   /* Of light_probe: one for each feature point, and then for each vertex of the tree. */
    dynamic_array requests; /* Of probe_request. */
    dynamic_array ranking;  /* Of ranked_node. */
    float *errors;          /* For each node; 0 until it is tested. */
    uint32_t *selection;
    size_t max_node_count;
    float typical_light;
} refinement;

static bool is_splittable(const refinement *state, uint32_t index) {
    const bisection_node *node = get_bisection_node(&state->tree, index);
    const float fraction = index < state->surface.triangle_count ? MIN_INPUT_EDGE : MIN_EDGE;
    return !node->first_child && node->length > fraction * state->features.feature_sizes[node->triangle] &&
           node->length > MIN_RESOLVED_EDGE *
                              bake_largest(bake_abs(get_bisection_vertex(&state->tree, node->vertices[0])->position));
}

static bake_mat3 gather_corners(const bake_vec3 *values, const uint32_t *indices) {
    return (bake_mat3){values[indices[0]], values[indices[1]], values[indices[2]]};
}

static const bake_part *find_part(const bake_surface *surface, uint32_t triangle) {
    uint32_t low = 0;
    for (uint32_t high = surface->part_count; high - low > 1;) {
        const uint32_t middle = (low + high) / 2;
        *(surface->parts[middle].first_triangle <= triangle ? &low : &high) = middle;
    }
    return &surface->parts[low];
}

static light_probe *get_probe(const refinement *state, size_t index) {
    return (light_probe *)state->probes.items + index;
}

static light_probe *get_vertex_probe(const refinement *state, uint32_t vertex) {
    return get_probe(state, state->features.points.count + vertex);
}

static bake_status evaluate_probe(void *user, size_t item, uint32_t worker, bake_error *) {
    const refinement *state = user;
    const bake_surface *surface = &state->surface;
    const ray_tracer *tracer = state->integrator.scene.tracer;
    const probe_request *request = (const probe_request *)state->requests.items + item;
    const bisection_node *node = get_bisection_node(&state->tree, request->node);
    const bake_mat3 corners = gather_corners(surface->positions, surface->indices + (size_t)3 * node->triangle);
    ray_anchor anchor =
        make_ray_anchor(tracer, &corners, request->position, bake_normalize(request->normal),
                        get_instance_error(tracer, find_part(surface, node->triangle)->instance), false);
    if (bake_length(anchor.normal) == 0) return BAKE_OK;
    /* From any point on an edge, the sum of the directions to the corners points into the triangle. */
    anchor.inward = bake_normalize(bake_add(bake_normalize(bake_sub(corners.x, request->position)),
                                            bake_add(bake_normalize(bake_sub(corners.y, request->position)),
                                                     bake_normalize(bake_sub(corners.z, request->position)))));
    ray normal_ray;
    spawn_anchor_rays(tracer, &anchor, 1, &normal_ray);
    light_probe *probe = get_probe(state, request->probe);
    probe->estimate = estimate_point_lighting(&state->lighting, &normal_ray, worker);
    probe->is_enclosed = probe->estimate.visibility == 0 && is_inside_solid(&state->lighting, &normal_ray, worker);
    return BAKE_OK;
}

static bool request_probe(refinement *state, probe_request request) {
    while (state->probes.count <= request.probe)
        if (!append_item(&state->probes, &(light_probe){}, sizeof(light_probe))) return false;
    if (get_probe(state, request.probe)->is_requested) return true;
    get_probe(state, request.probe)->is_requested = true;
    return append_item(&state->requests, &request, sizeof request);
}

static bool request_node_probes(refinement *state, uint32_t index) {
    for (uint32_t k = 0; k < 6; k++) {
        uint32_t vertex = get_bisection_node(&state->tree, index)->vertices[k % 3];
        if (k >= 3 && !find_midpoint(&state->tree, index, k % 3, &vertex)) return false;
        const bisection_vertex *source = get_bisection_vertex(&state->tree, vertex);
        if (!request_probe(state, (probe_request){(uint32_t)state->features.points.count + vertex, index,
                                                  source->position, source->normal}))
            return false;
    }
    return true;
}

static bool request_feature_probes(refinement *state) {
    const feature_point *points = state->features.points.items;
    for (uint32_t i = 0; i < state->features.points.count; i++) {
        if (!is_splittable(state, points[i].triangle)) continue;
        const uint32_t *indices = state->surface.indices + (size_t)3 * points[i].triangle;
        const bake_mat3 positions = gather_corners(state->surface.positions, indices),
                        normals = gather_corners(state->surface.normals, indices);
        const bake_vec3 weights = {points[i].weights[0], points[i].weights[1], points[i].weights[2]};
        if (!request_probe(state, (probe_request){i, points[i].triangle, bake_apply(&positions, weights),
                                                  bake_apply(&normals, weights)}))
            return false;
    }
    return true;
}

/* The mean of the square roots, squared, is not dominated by the points next to a light. */
static float compute_typical_light(const refinement *state) {
    double sum = 0;
    for (size_t i = 0; i < state->probes.count; i++) sum += sqrtf(bake_largest(get_probe(state, i)->estimate.light));
    return (float)pow(sum / fmax((double)state->requests.count, 1), 2);
}

static float compute_error(const refinement *state, const bisection_node *node, const light_probe *test,
                           const float weights[3]) {
    if (test->is_enclosed) return 0;
    point_estimate difference = test->estimate;
    float max_visibility = difference.visibility, max_light = bake_largest(difference.light);
    for (int k = 0; k < 3; k++) {
        const light_probe *corner = get_vertex_probe(state, node->vertices[k]);
        /* The bake will sample such a corner at the solid's surface, which is adequate only for small triangles. */
        if (corner->is_enclosed && weights[k] > 0)
            return node->length / (2 * MIN_EDGE * state->features.feature_sizes[node->triangle]);
        difference.visibility -= weights[k] * corner->estimate.visibility;
        difference.light = bake_add_scaled(difference.light, corner->estimate.light, -weights[k]);
        max_visibility = bake_maxf(max_visibility, corner->estimate.visibility);
        max_light = bake_maxf(max_light, bake_largest(corner->estimate.light));
    }
    const float bounce_edge =
        bake_maxf(BOUNCE_DISTANCE * test->estimate.hit_distance / get_tracer_scale(state->integrator.scene.tracer),
                  MIN_BOUNCE_EDGE * state->features.object_sizes[node->triangle]);
    const bool is_interior = max_visibility < 0.25F && test->estimate.hit_distance > 0;
    return bake_maxf(
        bake_maxf(fabsf(difference.visibility) / (VISIBILITY_TOLERANCE * sqrtf(max_visibility) + VISIBILITY_NOISE),
                  bake_largest(bake_abs(difference.light)) /
                      (LIGHT_TOLERANCE * max_light + TYPICAL_LIGHT_TOLERANCE * state->typical_light + FLT_MIN)),
        is_interior ? node->length / bounce_edge : 0);
}

static void record_error(const refinement *state, uint32_t index, const light_probe *test, const float weights[3]) {
    const float error = compute_error(state, get_bisection_node(&state->tree, index), test, weights);
    state->errors[index] = bake_clampf(error, bake_maxf(state->errors[index], FLT_MIN), MAX_ERROR);
}

static int compare_priorities(const void *a, const void *b) {
    const ranked_node *first = a, *second = b;
    if (first->priority != second->priority) return first->priority > second->priority ? -1 : 1;
    return (first->index > second->index) - (first->index < second->index);
}

/* Fills `selection` with at most `*count` leaves, the most important first, and updates `*count`. They are the untested
 * ones, or those that exceed the tolerance. */
static bool select_leaves(refinement *state, bool selects_untested, size_t *count) {
    state->ranking.count = 0;
    for (uint32_t i = 0; i < state->tree.nodes.count; i++) {
        if (!(selects_untested ? state->errors[i] == 0 : state->errors[i] > 1) || !is_splittable(state, i)) continue;
        const ranked_node node = {get_bisection_node(&state->tree, i)->length * bake_maxf(state->errors[i], 1), i};
        if (!append_item(&state->ranking, &node, sizeof node)) return false;
    }
    if (state->ranking.count)
        qsort(state->ranking.items, state->ranking.count, sizeof(ranked_node), compare_priorities);
    if (state->ranking.count < *count) *count = state->ranking.count;
    for (size_t i = 0; i < *count; i++) state->selection[i] = ((const ranked_node *)state->ranking.items)[i].index;
    return true;
}

static bake_status test_leaves(refinement *state, bool is_first_round, const bake_run *run, bake_error *error) {
    size_t count = (state->max_node_count - state->tree.nodes.count) / TEST_BUDGET_DIVISOR;
    if (count > MAX_TESTS_PER_ROUND) count = MAX_TESTS_PER_ROUND;
    state->requests.count = 0;
    bool succeeded = select_leaves(state, true, &count) && (!is_first_round || request_feature_probes(state));
    for (size_t i = 0; succeeded && i < count; i++) succeeded = request_node_probes(state, state->selection[i]);
    if (!succeeded) return set_memory_error(error);
    TRY(parallel_for(run, nullptr, state->requests.count, evaluate_probe, state, error));
    if (is_first_round) state->typical_light = compute_typical_light(state);
    for (size_t i = 0; i < count; i++)
        for (uint32_t k = 0, midpoint; k < 3; k++) {
            float weights[3] = {0.5F, 0.5F, 0.5F};
            weights[(k + 2) % 3] = 0;
            if (!find_midpoint(&state->tree, state->selection[i], k, &midpoint)) return set_memory_error(error);
            record_error(state, state->selection[i], get_vertex_probe(state, midpoint), weights);
        }
    for (size_t i = 0; i < state->features.points.count; i++) {
        feature_point *point = (feature_point *)state->features.points.items + i;
        descend_to_leaf(&state->tree, &point->triangle, point->weights);
        if (state->errors[point->triangle] > 0 && get_probe(state, i)->is_requested)
            record_error(state, point->triangle, get_probe(state, i), point->weights);
    }
    return BAKE_OK;
}

static bake_status run_rounds(refinement *state, const bake_run *run, bake_error *error) {
    size_t max_split_count = MAX_TESTS_PER_ROUND;
    for (int round = 0; round < MAX_ROUND_COUNT; round++) {
        TRY(report_progress(run, "subdividing", (double)round / MAX_ROUND_COUNT, error));
        TRY(test_leaves(state, round == 0, run, error));
        const size_t node_count = state->tree.nodes.count;
        size_t count = (state->max_node_count - node_count) / SPLIT_BUDGET_DIVISOR;
        if (count > max_split_count) count = max_split_count;
        if (!select_leaves(state, false, &count)) return set_memory_error(error);
        if (count == 0) break;
        if (!split_leaves(&state->tree, state->selection, count, state->max_node_count)) return set_memory_error(error);
        if (state->tree.nodes.count == node_count) max_split_count = count / 4;
    }
    return report_progress(run, "subdividing", 1, error);
}

static bake_status refine_surface(refinement *state, const bake_scene *scene, const bake_refine_options *options,
                                  const bake_run *run, bake_error *error) {
    const bake_surface *surface = &state->surface;
    const point_lighting_options lighting = {options->sun, options->omits_constant_light, options->shadowed};
    TRY(init_integrator(&state->integrator, scene, bake_surface_bounds(surface), options->bounce_limit, nullptr, run,
                        error));
    TRY(init_point_lighting(&state->integrator, &lighting, run, &state->lighting, error));
    /* Each split adds one triangle and two nodes. */
    state->max_node_count =
        surface->triangle_count + 2 * ((size_t)options->triangle_budget + surface->triangle_count / 4);
    state->errors = allocate_array(state->max_node_count, sizeof *state->errors);
    state->selection = allocate_array(MAX_TESTS_PER_ROUND, sizeof *state->selection);
    if (!state->errors || !state->selection || !init_bisection(surface, &state->tree) ||
        !find_surface_features(&state->lighting.integrator, surface, state->components, &state->features))
        return set_memory_error(error);
    return run_rounds(state, run, error);
}

/* Frees `components`, before the scene's meshes change. */
static bake_status refine_scene(bake_scene *scene, mesh_components *components, const bake_refine_options *options,
                                const bake_run *run, bake_error *error) {
    refinement state = {.components = components};
    bake_status status = bake_surface_from_scene(scene, &state.surface, error);
    if (status == BAKE_OK) status = refine_surface(&state, scene, options, run, error);
    free_scene_components(scene, components);
    free_point_lighting(&state.lighting);
    free_integrator(&state.integrator);
    free_surface_features(&state.features);
    free(state.probes.items);
    free(state.requests.items);
    free(state.ranking.items);
    free(state.errors);
    free(state.selection);
    if (status == BAKE_OK) status = apply_bisection(&state.surface, &state.tree, scene, error);
    free_bisection(&state.tree);
    bake_surface_free(&state.surface);
    return status;
}

bake_refine_options bake_refine_default_options(void) {
    return (bake_refine_options){
        .triangle_budget = BAKE_REFINE_BUDGET, .bounce_limit = BAKE_BOUNCES_CONVERGED, .shadowed = true};
}

bake_status bake_scene_refine(bake_scene *scene, const bake_refine_options *options, const bake_run *run,
                              bake_error *error) {
    TRY(check_range("triangle_budget", options->triangle_budget, 0, BAKE_MAX_SUBDIVIDED_TRIANGLES, error));
    TRY(bake_scene_check(scene, error));
    const bool has_lights = !options->omits_constant_light && has_light_sources(scene, options->sun);
    if (!options->shadowed && !has_lights) return BAKE_OK;
    mesh_components *components = find_scene_components(scene);
    if (!components) return set_memory_error(error);
    if (has_lights || !is_finely_tessellated(scene, components, MIN_INPUT_EDGE))
        return refine_scene(scene, components, options, run, error);
    free_scene_components(scene, components);
    return BAKE_OK;
}
