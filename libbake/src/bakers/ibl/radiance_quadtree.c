#include "bakers/ibl/radiance_quadtree.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "core/status.h"
#include "environment/latlong.h"
#include "math/scalar.h"
#include "texture/cube.h"

#include <stdlib.h>

constexpr int MINIMUM_TASK_COUNT = 32;

/* Where a leaf and a pixel overlap along one axis: the integrals of 1, and of the two factors of the direction. */
typedef struct overlap {
    uint32_t pixel;
    float measure, cosine, sine;
} overlap;

typedef struct axis_overlaps {
    overlap *overlaps;
    uint32_t *starts; /* Leaf i has the overlaps in [starts[i], starts[i + 1]). */
} axis_overlaps;

typedef struct tree_job {
    const bake_environment *environment;
    radiance_node *nodes;
    axis_overlaps columns, rows;
    bake_vec3 min_radiance, task_minima[MINIMUM_TASK_COUNT];
    uint32_t depth, tile_depth; /* The depth of the leaves, and that of the nodes whose subtrees are one task each. */
} tree_job;

static overlap integrate_overlap(const bake_environment *environment, bool is_row, uint32_t pixel, double from,
                                 double to) {
    if (is_row) {
        const double a = BAKE_PI * from, b = BAKE_PI * to;
        return (overlap){pixel, (float)(cos(a) - cos(b)), (float)((cos(2 * a) - cos(2 * b)) / 4),
                         (float)((b - a) / 2 - (sin(2 * b) - sin(2 * a)) / 4)};
    }
    const double a = get_latlong_azimuth(environment, from), b = get_latlong_azimuth(environment, to);
    return (overlap){pixel, (float)(b - a), (float)(sin(b) - sin(a)), (float)(cos(a) - cos(b))};
}

static bool make_axis(const bake_environment *environment, bool is_row, uint32_t leaf_count, axis_overlaps *out) {
    const uint64_t pixel_count = is_row ? environment->image.height : environment->image.width;
    out->overlaps = malloc((leaf_count + pixel_count) * sizeof(overlap));
    out->starts = calloc(leaf_count + 1, sizeof(uint32_t));
    if (!out->overlaps || !out->starts) return false;
    /* In units of 1 / (pixel_count x leaf_count), pixel and leaf edges are both integers. */
    const double length = (double)(pixel_count * leaf_count);
    uint32_t count = 0;
    for (uint64_t leaf = 0, from = 0; leaf < leaf_count; leaf++) {
        for (const uint64_t end = (leaf + 1) * pixel_count; from < end;) {
            const uint64_t pixel = from / leaf_count, pixel_end = (pixel + 1) * leaf_count;
            const uint64_t to = pixel_end < end ? pixel_end : end;
            out->overlaps[count++] =
                integrate_overlap(environment, is_row, (uint32_t)pixel, (double)from / length, (double)to / length);
            from = to;
        }
        out->starts[leaf + 1] = count;
    }
    return true;
}

static uint32_t get_level_offset(uint32_t depth) {
    return QUADTREE_ROOT_COUNT * (((1U << 2 * depth) - 1) / 3);
}

static uint32_t get_node_index(uint32_t depth, uint32_t x, uint32_t y) {
    const uint32_t root = (y >> depth) * QUADTREE_ROOT_COLUMNS + (x >> depth), mask = (1U << depth) - 1;
    return get_level_offset(depth) + (root << 2 * depth) + encode_morton(x & mask, y & mask);
}

static radiance_node make_leaf(const tree_job *job, uint32_t x, uint32_t y) {
    const bake_texture *image = &job->environment->image;
    bake_vec3 energy = {0, 0, 0}, moment = {0, 0, 0};
    for (uint32_t j = job->rows.starts[y]; j < job->rows.starts[y + 1]; j++) {
        const overlap *row = &job->rows.overlaps[j];
        const bake_vec3 *pixels = get_rgb_texels(image) + (size_t)row->pixel * image->width;
        for (uint32_t i = job->columns.starts[x]; i < job->columns.starts[x + 1]; i++) {
            const overlap *column = &job->columns.overlaps[i];
            const bake_vec3 direction = {row->sine * column->cosine, row->cosine * column->measure,
                                         row->sine * column->sine};
            const bake_vec3 radiance = bake_sub(pixels[column->pixel], job->min_radiance);
            energy = bake_add_scaled(energy, radiance, row->measure * column->measure);
            moment = bake_add_scaled(moment, direction, bake_sum(radiance));
        }
    }
    const float cell_angle = QUADTREE_ROOT_ANGLE / (float)(1U << job->depth);
    return (radiance_node){bake_normalize(moment), energy, bake_sum(energy) * cell_angle * cell_angle / 8, 0};
}

static radiance_node merge_children(const radiance_node *children) {
    radiance_node parent = {};
    for (int i = 0; i < 4; i++) {
        parent.energy = bake_add(parent.energy, children[i].energy);
        parent.direction = bake_add_scaled(parent.direction, children[i].direction, bake_sum(children[i].energy));
    }
    parent.direction = bake_normalize(parent.direction);
    /* Offsets from the center, weighted by how far each channel departs from the parent's color. */
    const float total = bake_sum(parent.energy);
    const bake_vec3 color = bake_scale(parent.energy, total > 0 ? 1 / total : 0);
    bake_mat3 dipoles = {};
    for (int i = 0; i < 4; i++) {
        const float energy = bake_sum(children[i].energy);
        const bake_vec3 offset = bake_sub(children[i].direction, parent.direction);
        const bake_vec3 tint = bake_add_scaled(children[i].energy, color, -energy);
        parent.second_moment += children[i].second_moment + energy * bake_dot(offset, offset);
        dipoles.x = bake_add_scaled(dipoles.x, offset, tint.x);
        dipoles.y = bake_add_scaled(dipoles.y, offset, tint.y);
        dipoles.z = bake_add_scaled(dipoles.z, offset, tint.z);
        parent.chromatic_offset +=
            children[i].chromatic_offset / 2; /* The children's offsets have random directions and partly cancel. */
    }
    parent.chromatic_offset +=
        bake_largest(bake_max(bake_abs(dipoles.x), bake_max(bake_abs(dipoles.y), bake_abs(dipoles.z))));
    return parent;
}

/* Computes `count` nodes from index `first` and their descendants, `levels` levels in total, bottom up. */
static void merge_levels(radiance_node *nodes, uint32_t first, uint32_t count, uint32_t levels) {
    if (levels == 0) return;
    merge_levels(nodes, get_first_child(first), 4 * count, levels - 1);
    for (uint32_t i = first; i < first + count; i++) nodes[i] = merge_children(nodes + get_first_child(i));
}

static bake_status build_tile(void *user, size_t tile, uint32_t, bake_error *) {
    const tree_job *job = user;
    const uint32_t levels = job->depth - job->tile_depth, columns = (uint32_t)QUADTREE_ROOT_COLUMNS << job->tile_depth;
    const uint32_t tile_x = (uint32_t)tile % columns, tile_y = (uint32_t)tile / columns;
    radiance_node *leaves = job->nodes + get_node_index(job->depth, tile_x << levels, tile_y << levels);
    for (uint32_t y = 0; y < 1U << levels; y++)
        for (uint32_t x = 0; x < 1U << levels; x++)
            leaves[encode_morton(x, y)] = make_leaf(job, (tile_x << levels) + x, (tile_y << levels) + y);
    merge_levels(job->nodes, get_node_index(job->tile_depth, tile_x, tile_y), 1, levels);
    return BAKE_OK;
}

static bake_status find_partial_minimum(void *user, size_t task, uint32_t, bake_error *) {
    tree_job *job = user;
    const bake_vec3 *pixels = get_rgb_texels(&job->environment->image);
    const size_t count = bake_texture_texel_count(&job->environment->image);
    bake_vec3 minimum = pixels[0];
    for (size_t i = task * count / MINIMUM_TASK_COUNT; i < (task + 1) * count / MINIMUM_TASK_COUNT; i++)
        minimum = bake_min(minimum, pixels[i]);
    job->task_minima[task] = minimum;
    return BAKE_OK;
}

/* Treating a uniform, isolated leaf as a point has relative error (cell angle / alpha)^2 / 12 at the lobe's peak.
 * Leaves smaller than a pixel gain less, so their tolerance is larger. max_column_count bounds the memory. */
static uint32_t choose_leaf_depth(const bake_texture *image, float alpha) {
    const uint32_t pixels = max_u32(image->width, 2 * image->height), max_column_count = pixels > 4096 ? 4096 : 2048;
    uint32_t depth = 6; /* Even the widest lobe has a derivative discontinuity at the horizon to resolve. */
    for (; (uint32_t)QUADTREE_ROOT_COLUMNS << depth < max_column_count; depth++) {
        const float tolerance = (uint32_t)QUADTREE_ROOT_COLUMNS << depth >= pixels ? 0.4F : 0.3F;
        if (QUADTREE_ROOT_ANGLE / (float)(1U << depth) <= tolerance * alpha) break;
    }
    return depth;
}

bake_status build_radiance_quadtree(const bake_environment *environment, float alpha, const bake_run *run,
                                    radiance_quadtree *out, bake_error *error) {
    const uint32_t depth = choose_leaf_depth(&environment->image, alpha),
                   columns = (uint32_t)QUADTREE_ROOT_COLUMNS << depth;
    tree_job job = {.environment = environment, .depth = depth, .tile_depth = depth - 6};
    *out = (radiance_quadtree){};
    TRY(parallel_for(run, nullptr, MINIMUM_TASK_COUNT, find_partial_minimum, &job, error));
    job.min_radiance = job.task_minima[0];
    for (int task = 1; task < MINIMUM_TASK_COUNT; task++)
        job.min_radiance = bake_min(job.min_radiance, job.task_minima[task]);
    job.nodes = allocate_array(get_level_offset(depth + 1), sizeof(radiance_node));
    const bool allocated = job.nodes && make_axis(environment, false, columns, &job.columns) &&
                           make_axis(environment, true, columns / 2, &job.rows);
    const bake_status status = allocated ? parallel_for(run, nullptr, (size_t)QUADTREE_ROOT_COUNT << 2 * job.tile_depth,
                                                        build_tile, &job, error)
                                         : set_memory_error(error);
    free(job.columns.overlaps);
    free(job.columns.starts);
    free(job.rows.overlaps);
    free(job.rows.starts);
    if (status == BAKE_OK) {
        merge_levels(job.nodes, 0, QUADTREE_ROOT_COUNT, job.tile_depth);
        *out = (radiance_quadtree){job.nodes, get_level_offset(depth), job.min_radiance};
    } else {
        free(job.nodes);
    }
    return status;
}
