/* Convolves the environment with a lobe by summing over a quadtree, as in the fast multipole method.
 *
 * A cube face is split recursively into blocks, each with 8 x 8 evaluation points: Chebyshev nodes or, in leaf blocks,
 * the texels. A quadtree node whose contribution is smooth over a block is summed at the block's points and
 * interpolated to the texels; other nodes are deferred to the child blocks. A node is refined until the error of
 * treating it as a point is a small fraction of the block's minimum result, so suns are resolved to the pixel and dim
 * regions stay coarse. */
#include "bakers/ibl/convolve.h"

#include "bakers/ibl/convolve_kernels.h"
#include "bakers/ibl/lobe_profile.h"
#include "core/memory.h"
#include "core/parallel.h"
#include "math/scalar.h"
#include "simd/dispatch.h"
#include "simd/sphere_samples.h"
#include "texture/cube.h"

#include <stdlib.h>

constexpr int BLOCK_SIZE = 8;
constexpr int POINT_COUNT = BLOCK_SIZE * BLOCK_SIZE;
constexpr int ESTIMATE_SIZE = 4;
constexpr int ESTIMATE_COUNT = ESTIMATE_SIZE * ESTIMATE_SIZE;

/* Bound on one node's error, relative to the result. A texel sums a few hundred nodes. */
constexpr float NODE_TOLERANCE = 8e-5F;

typedef struct candidate {
    uint32_t node;
    float cell_angle; /* Side length of the node's cell, in radians. */
} candidate;

typedef struct convolution {
    const radiance_quadtree *tree;
    const ndf_parameters *ndf;
    simd_target simd;
    const bake_texture *cube;
    lobe_profile profile;
    uint32_t task_size, tasks_per_row;
    float min_result; /* The result of the minimum radiance, plus an epsilon that ends refinement in black regions. */

    float chebyshev[BLOCK_SIZE]; /* On [0, 1]. */
    /* [is_leaf][half][i][j]: the weight of the parent block's point j in point i of a child, along one axis. */
    float child_weights[2][2][BLOCK_SIZE][BLOCK_SIZE];
} convolution;

typedef struct texel_block {
    uint32_t face, x, y, size; /* In texels. */
    bake_vec3 center;
    float radius;
    float sums[3][POINT_COUNT];
} texel_block;

/* Per-task state. `candidates` is a stack with one range for each block in the recursion. */
typedef struct traversal_state {
    const convolution *job;
    dynamic_array candidates, selected;
    bool out_of_memory;
} traversal_state;

static inline void select_node(traversal_state *state, uint32_t node) {
    if (reserve_items(&state->selected, 1, sizeof node))
        ((uint32_t *)state->selected.items)[state->selected.count++] = node;
    else
        state->out_of_memory = true;
}

static inline void defer_node(traversal_state *state, candidate entry) {
    if (reserve_items(&state->candidates, 1, sizeof entry))
        ((candidate *)state->candidates.items)[state->candidates.count++] = entry;
    else
        state->out_of_memory = true;
}

static inline candidate get_candidate(const traversal_state *state, size_t index) {
    return ((const candidate *)state->candidates.items)[index];
}

/* Returns the direction at (u, v) in [0, 1]^2 within a block. Texels past the face's edge are clamped to it. */
static bake_vec3 get_block_direction(const convolution *job, const texel_block *block, float u, float v) {
    const uint32_t size = job->cube->width;
    const float last = block->size == BLOCK_SIZE ? (float)size - 0.5F : INFINITY;
    const float x = bake_minf((float)block->x + u * (float)block->size, last);
    const float y = bake_minf((float)block->y + v * (float)block->size, last);
    return bake_normalize(get_face_direction(block->face, get_face_coordinate(x, size), get_face_coordinate(y, size)));
}

static float get_point_coordinate(const convolution *job, bool is_leaf, uint32_t index) {
    return is_leaf ? ((float)index + 0.5F) / BLOCK_SIZE : job->chebyshev[index];
}

static void compute_bounding_cone(const convolution *job, texel_block *block) {
    const bool is_leaf = block->size == BLOCK_SIZE;
    const float ends[2] = {get_point_coordinate(job, is_leaf, 0), get_point_coordinate(job, is_leaf, BLOCK_SIZE - 1)};
    bake_vec3 corners[4], sum = {0, 0, 0};
    for (int i = 0; i < 4; i++) {
        corners[i] = get_block_direction(job, block, ends[i % 2], ends[i / 2]);
        sum = bake_add(sum, corners[i]);
    }
    block->center = bake_normalize(sum);
    block->radius = 0;
    for (int i = 0; i < 4; i++)
        block->radius = bake_maxf(block->radius, bake_length(bake_sub(corners[i], block->center)));
}

/* Refines a node until it is small relative to its distance from the lobe's peak, which suffices to estimate the
 * result. Culls nodes that are black or below the horizon of the whole block. */
static void refine_for_estimate(traversal_state *state, const texel_block *block, candidate entry,
                                float min_cell_angle) {
    const radiance_node *node = &state->job->tree->nodes[entry.node];
    const float distance = bake_length(bake_sub(node->direction, block->center));
    const float gap = fabsf(distance - state->job->profile.peak) - block->radius;
    if (bake_sum(node->energy) <= 0 || distance - block->radius - 1.42F * entry.cell_angle > HORIZON) return;
    if (entry.cell_angle > bake_maxf(gap, min_cell_angle) && entry.node < state->job->tree->first_leaf) {
        for (uint32_t i = 0; i < 4; i++)
            refine_for_estimate(state, block, (candidate){get_first_child(entry.node) + i, entry.cell_angle / 2},
                                min_cell_angle);
    } else {
        defer_node(state, entry);
        select_node(state, entry.node);
    }
}

/* Estimates the block's minimum result from its inherited sums plus the selected nodes, at 4 x 4 of its points. */
static float estimate_min_result(traversal_state *state, const texel_block *block) {
    static const uint32_t point_indices[ESTIMATE_SIZE] = {0, 2, 5, 7};
    const convolution *job = state->job;
    float storage[FLOATS_PER_SAMPLE * ESTIMATE_COUNT], min_result = INFINITY;
    sphere_samples samples = init_samples(storage, ESTIMATE_COUNT);
    for (uint32_t i = 0; i < ESTIMATE_COUNT; i++) {
        const uint32_t x = point_indices[i % ESTIMATE_SIZE], y = point_indices[i / ESTIMATE_SIZE],
                       point = y * BLOCK_SIZE + x;
        append_sample(&samples,
                      get_block_direction(job, block, get_point_coordinate(job, block->size == BLOCK_SIZE, x),
                                          get_point_coordinate(job, block->size == BLOCK_SIZE, y)),
                      bake_v3(block->sums[0][point], block->sums[1][point], block->sums[2][point]));
    }
    get_convolve_kernels(job->simd)->gather_nodes(job->ndf, job->tree->nodes, state->selected.items,
                                                  state->selected.count, &samples);
    for (uint32_t i = 0; i < ESTIMATE_COUNT; i++)
        min_result = bake_minf(min_result, bake_sum(get_sample_value(&samples, i)));
    return bake_maxf(min_result, 0) + job->min_result;
}

/* Whether polynomial interpolation over the block reproduces the node's contribution within `tolerance`. */
static bool can_interpolate(const convolution *job, const texel_block *block, candidate entry, float tolerance) {
    const radiance_node *node = &job->tree->nodes[entry.node];
    const float distance = bake_length(bake_sub(node->direction, block->center)),
                extent = block->radius + entry.cell_angle;
    const float squared = block->radius * block->radius, fourth = squared * squared;
    float error = 1e-6F * fourth * fourth *
                  get_derivative_bounds(&job->profile, distance - extent, distance + extent).eighth_derivative;
    if (fabsf(distance - HORIZON) < extent) error += 0.06F * block->radius * job->profile.horizon_slope;
    return error * bake_sum(node->energy) <= tolerance;
}

/* Selects the node, or those descendants that can each be treated as a point within `tolerance`. */
static void refine_to_tolerance(traversal_state *state, const texel_block *block, candidate entry, float tolerance) {
    const convolution *job = state->job;
    const radiance_node *node = &job->tree->nodes[entry.node];
    if (entry.node < job->tree->first_leaf) {
        const float distance = bake_length(bake_sub(node->direction, block->center)),
                    extent = block->radius + entry.cell_angle;
        const derivative_bounds bounds = get_derivative_bounds(&job->profile, distance - extent, distance + extent);
        /* Taylor remainder: half of the second moment lies along the lobe's gradient. */
        float error = 0.25F * node->second_moment * bounds.curvature + node->chromatic_offset * bounds.slope;
        if (fabsf(distance - HORIZON) < extent)
            error += (0.3F * sqrtf(node->second_moment) * sqrtf(bake_sum(node->energy))) * job->profile.horizon_slope;
        /* Toward the poles cells narrow, and more of them add their errors. */
        const bake_vec3 d = node->direction;
        if (error * error > tolerance * tolerance * (d.x * d.x + d.z * d.z)) {
            for (uint32_t i = 0; i < 4; i++)
                refine_to_tolerance(state, block, (candidate){get_first_child(entry.node) + i, entry.cell_angle / 2},
                                    tolerance);
            return;
        }
    }
    select_node(state, entry.node);
}

static void gather_selected(traversal_state *state, texel_block *block) {
    const convolution *job = state->job;
    float x[POINT_COUNT], y[POINT_COUNT], z[POINT_COUNT];
    const sphere_samples points = {x, y, z, {block->sums[0], block->sums[1], block->sums[2]}, POINT_COUNT};
    for (uint32_t i = 0; i < POINT_COUNT; i++)
        set_sample_direction(&points, i,
                             get_block_direction(job, block,
                                                 get_point_coordinate(job, block->size == BLOCK_SIZE, i % BLOCK_SIZE),
                                                 get_point_coordinate(job, block->size == BLOCK_SIZE, i / BLOCK_SIZE)));
    get_convolve_kernels(job->simd)->gather_nodes(job->ndf, job->tree->nodes, state->selected.items,
                                                  state->selected.count, &points);
}

static void store_texels(const convolution *job, const texel_block *block) {
    const uint32_t size = job->cube->width;
    for (uint32_t i = 0; i < POINT_COUNT; i++) {
        const uint32_t x = block->x + i % BLOCK_SIZE, y = block->y + i / BLOCK_SIZE;
        if (x >= size || y >= size) continue;
        const bake_vec3 sum =
            bake_max(bake_v3(0, 0, 0), bake_v3(block->sums[0][i], block->sums[1][i], block->sums[2][i]));
        get_rgb_texels(job->cube)[get_cube_index(size, block->face, x, y)] =
            bake_add_scaled(job->tree->min_radiance, sum, 1 / job->profile.integral);
    }
}

/* Interpolates along columns and transposes, so that two calls make a 2D interpolation. */
static void interpolate(const float weights[BLOCK_SIZE][BLOCK_SIZE], const float *source, float *destination) {
    for (int i = 0; i < BLOCK_SIZE; i++) {
        float row[BLOCK_SIZE] = {};
        for (int j = 0; j < BLOCK_SIZE; j++)
            for (int k = 0; k < BLOCK_SIZE; k++) row[k] += weights[i][j] * source[j * BLOCK_SIZE + k];
        for (int k = 0; k < BLOCK_SIZE; k++) destination[k * BLOCK_SIZE + i] = row[k];
    }
}

/* Computes a block's texels from the candidates between index `first` and the top of the stack. */
static void convolve_block(traversal_state *state, texel_block *block, size_t first) {
    const convolution *job = state->job;
    const size_t inherited_end = state->candidates.count;
    const bool is_leaf = block->size == BLOCK_SIZE;
    if (first < inherited_end) {
        compute_bounding_cone(job, block);
        state->selected.count = 0;
        const float min_cell_angle = bake_maxf(bake_minf(2 * get_equivalent_alpha(job->ndf), 0.4F), block->radius / 4);
        for (size_t i = first; i < inherited_end; i++)
            refine_for_estimate(state, block, get_candidate(state, i), min_cell_angle);
        const float tolerance = NODE_TOLERANCE * estimate_min_result(state, block);
        const size_t refined_end = state->candidates.count;
        state->selected.count = 0;
        state->candidates.count = inherited_end;
        for (size_t i = inherited_end; i < refined_end; i++) {
            const candidate entry = get_candidate(state, i);
            if (is_leaf || can_interpolate(job, block, entry, tolerance))
                refine_to_tolerance(state, block, entry, tolerance);
            else
                defer_node(state, entry);
        }
        gather_selected(state, block);
    }
    if (is_leaf) store_texels(job, block);
    for (uint32_t i = 0; i < 4 && !is_leaf; i++) {
        const uint32_t child_size = block->size / 2;
        texel_block child = {.face = block->face,
                             .x = block->x + i % 2 * child_size,
                             .y = block->y + i / 2 * child_size,
                             .size = child_size};
        if (child.x >= job->cube->width || child.y >= job->cube->width) continue;
        for (int c = 0; c < 3; c++) {
            float transposed[POINT_COUNT];
            interpolate(job->child_weights[child_size == BLOCK_SIZE][i / 2], block->sums[c], transposed);
            interpolate(job->child_weights[child_size == BLOCK_SIZE][i % 2], transposed, child.sums[c]);
        }
        convolve_block(state, &child, inherited_end);
    }
    state->candidates.count = inherited_end;
}

static bake_status convolve_task(void *user, size_t item, uint32_t, bake_error *error) {
    const convolution *job = user;
    const uint32_t row = (uint32_t)item / job->tasks_per_row;
    texel_block block = {.face = row / job->tasks_per_row,
                         .x = (uint32_t)item % job->tasks_per_row * job->task_size,
                         .y = row % job->tasks_per_row * job->task_size,
                         .size = job->task_size};
    traversal_state state = {.job = job};
    for (uint32_t root = 0; root < QUADTREE_ROOT_COUNT; root++)
        defer_node(&state, (candidate){root, QUADTREE_ROOT_ANGLE});
    convolve_block(&state, &block, 0);
    free(state.candidates.items);
    free(state.selected.items);
    return !state.out_of_memory ? BAKE_OK : set_memory_error(error);
}

static void prepare_interpolation(convolution *job) {
    for (int i = 0; i < BLOCK_SIZE; i++) job->chebyshev[i] = (1 - cosf(PI_F * ((float)i + 0.5F) / BLOCK_SIZE)) / 2;
    for (uint32_t variant = 0; variant < 4; variant++) {
        const uint32_t is_leaf = variant / 2, half = variant % 2;
        for (uint32_t i = 0; i < BLOCK_SIZE; i++) {
            const double coordinate = ((double)half + get_point_coordinate(job, is_leaf, i)) / 2;
            for (int j = 0; j < BLOCK_SIZE; j++) {
                double lagrange = 1;
                for (int k = 0; k < BLOCK_SIZE; k++)
                    if (k != j) lagrange *= (coordinate - job->chebyshev[k]) / (job->chebyshev[j] - job->chebyshev[k]);
                job->child_weights[is_leaf][half][i][j] = (float)lagrange;
            }
        }
    }
}

bake_status convolve_environment(const radiance_quadtree *tree, const ndf_parameters *ndf, const bake_run *run,
                                 bake_texture *cube, bake_error *error) {
    convolution job = {
        .tree = tree, .ndf = ndf, .simd = select_simd_target(run), .cube = cube, .task_size = BLOCK_SIZE};

    build_lobe_profile(job.simd, ndf, &job.profile);
    prepare_interpolation(&job);
    float total = 0;
    for (int root = 0; root < QUADTREE_ROOT_COUNT; root++) total += bake_sum(tree->nodes[root].energy);
    job.min_result = job.profile.integral * (bake_sum(tree->min_radiance) + 1e-5F * total / (4 * PI_F));
    /* Over more than a quarter of a face, the cube projection's distortion is too large to interpolate. */
    while (2 * job.task_size <= cube->width / 4) job.task_size *= 2;
    job.tasks_per_row = divide_round_up(cube->width, job.task_size);
    return parallel_for(run, "filtering", (size_t)6 * job.tasks_per_row * job.tasks_per_row, convolve_task, &job,
                        error);
}
