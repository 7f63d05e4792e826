/* Builds a chain of LODs for each BVH node, each with about a quarter of the previous one's triangles. Without LODs,
 * every vertex would rasterize every visible triangle, and the time would be quadratic in the mesh size.
 *
 * An LOD keeps every vertex that it shares with the rest of the scene, so no cracks open. Thin features can vanish and
 * two-sided sheets can shrink at low quadric error, so an LOD must also preserve area. */
#include "bakers/wavelet/occluder_lod.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "core/status.h"
#include "geometry/triangle.h"
#include "geometry/weld.h"
#include "math/scalar.h"

#include <meshoptimizer.h>
#include <stdlib.h>
#include <string.h>

constexpr int MIN_TRIANGLE_COUNT = 64;

/* As a fraction of the node's extent. Beyond this, an LOD with locked borders is too inaccurate to be selected. */
constexpr float MAX_RELATIVE_ERROR = 0.01F;

typedef struct subtree {
    occluder_node *node;
    uint32_t first, end; /* A range of corners. */
} subtree;

typedef struct corner_span {
    uint32_t first, last;
} corner_span;

typedef struct lod_job {
    dynamic_array corners, subtrees; /* Arrays of bake_vec3, in BVH order, and of subtree. */
    uint32_t *position_ids;          /* For each corner. */
    corner_span *spans;              /* For each position ID, its first and last corner. */
} lod_job;

typedef struct mesh_patch {
    uint32_t vertex_count, index_count;
    bake_vec3 *positions;
    bool *is_shared, *is_used;
    uint32_t *indices;
} mesh_patch;

static bool collect_subtrees(occluder_node *node, lod_job *job) {
    const uint32_t first = (uint32_t)job->corners.count;
    if (node->count < 0) {
        if (!reserve_items(&job->corners, (size_t)3 * BVH_WIDTH, sizeof(bake_vec3))) return false;
        for (int32_t i = 0; i < -3 * node->count; i++)
            ((bake_vec3 *)job->corners.items)[job->corners.count++] =
                get_lane(((occluder_leaf *)node)->corners[i % 3], i / 3);
        return true;
    }
    for (int32_t i = 0; i < node->count; i++)
        if (!collect_subtrees(node->children[i], job)) return false;
    if (!reserve_items(&job->subtrees, 1, sizeof(subtree))) return false;
    ((subtree *)job->subtrees.items)[job->subtrees.count++] = (subtree){node, first, (uint32_t)job->corners.count};
    return true;
}

/* Triangles keep their BVH order, so consecutive ranges are spatially compact. Returns their AABB. */
static bake_box build_lod_subtree(const mesh_patch *patch, uint32_t first, uint32_t count, occluder_leaf **next) {
    occluder_leaf *leaf = memset((*next)++, 0, sizeof *leaf);
    bake_box box = bake_box_empty();
    if (count <= BVH_WIDTH) {
        leaf->count = -(int32_t)count;
        for (uint32_t i = 0; i < 3 * count; i++) {
            const bake_vec3 corner = patch->positions[patch->indices[3 * first + i]];
            set_lane(leaf->corners[i % 3], i / 3, corner);
            box = bake_box_with(box, corner);
        }
        return box;
    }
    occluder_node *node = (occluder_node *)leaf;
    uint32_t child_capacity = BVH_WIDTH;
    while (child_capacity * BVH_WIDTH < count) child_capacity *= BVH_WIDTH;
    for (uint32_t offset = 0; offset < count; offset += child_capacity, node->count++) {
        node->children[node->count] = (occluder_node *)*next;
        const bake_box child = build_lod_subtree(patch, first + offset, min_u32(child_capacity, count - offset), next);
        set_lane(node->low, (size_t)node->count, child.low);
        set_lane(node->high, (size_t)node->count, child.high);
        box = bake_box_union(box, child);
    }
    return box;
}

static double compute_patch_area(const mesh_patch *patch) {
    double area = 0;
    for (const uint32_t *i = patch->indices; i < patch->indices + patch->index_count; i += 3)
        area += compute_triangle_area(patch->positions[i[0]], patch->positions[i[1]], patch->positions[i[2]]);
    return area;
}

/* meshopt_SimplifyLockBorder locks open borders, but a cut through a two-sided sheet is not one. */
static bool keeps_shared_vertices(const mesh_patch *patch) {
    memset(patch->is_used, 0, patch->vertex_count);
    for (uint32_t i = 0; i < patch->index_count; i++) patch->is_used[patch->indices[i]] = true;
    for (uint32_t i = 0; i < patch->vertex_count; i++)
        if (patch->is_shared[i] && !patch->is_used[i]) return false;
    return true;
}

static bool build_lod_chain(mesh_patch *patch, occluder_node *node) {
    const double area = compute_patch_area(patch);
    const float extent = meshopt_simplifyScale(&patch->positions->x, patch->vertex_count, sizeof(bake_vec3));
    for (float total_error = 0; patch->index_count >= 3 * MIN_TRIANGLE_COUNT; node = node->lod) {
        const uint32_t previous_count = patch->index_count;
        float error;
        patch->index_count = (uint32_t)meshopt_simplify(
            patch->indices, patch->indices, previous_count, &patch->positions->x, patch->vertex_count,
            sizeof(bake_vec3), previous_count / 4, MAX_RELATIVE_ERROR, meshopt_SimplifyLockBorder, &error);
        if (patch->index_count > previous_count / 3 * 2 || patch->index_count <= 3 * BVH_WIDTH ||
            !keeps_shared_vertices(patch))
            break;
        total_error += error * extent;
        /* Allow the area change of a square patch whose outline moves by total_error. */
        if (fabs(area - compute_patch_area(patch)) > 4 * sqrt(area) * total_error + 1e-6 * area) break;
        const size_t slot_count = patch->index_count / 3 / (BVH_WIDTH - 1) + 8;
        occluder_leaf *slots = aligned_alloc(alignof(occluder_leaf), slot_count * sizeof *slots);
        if (!slots) return false;
        node->lod = (occluder_node *)slots;
        node->lod_error = total_error;
        build_lod_subtree(patch, 0, patch->index_count / 3, &slots);
    }
    return true;
}

static bake_status simplify_subtree(void *user, size_t item, uint32_t, bake_error *error) {
    const lod_job *job = user;
    const subtree range = ((const subtree *)job->subtrees.items)[item];
    const uint32_t count = range.end - range.first;
    const bake_vec3 *corners = (const bake_vec3 *)job->corners.items + range.first;
    mesh_patch patch = {.index_count = count, .indices = allocate_array(count, sizeof(uint32_t))};
    bool succeeded = patch.indices && weld_records(&corners->x, 3, count, patch.indices, &patch.vertex_count);
    patch.positions = allocate_array(patch.vertex_count, sizeof *patch.positions);
    patch.is_shared = allocate_array(patch.vertex_count, sizeof(bool));
    patch.is_used = allocate_array(patch.vertex_count, sizeof(bool));
    succeeded = succeeded && patch.positions && patch.is_shared && patch.is_used;
    for (uint32_t i = 0; i < count && succeeded; i++) {
        const corner_span span = job->spans[job->position_ids[range.first + i]];
        patch.positions[patch.indices[i]] = corners[i];
        patch.is_shared[patch.indices[i]] = span.first < range.first || span.last >= range.end;
    }
    succeeded = succeeded && build_lod_chain(&patch, range.node);
    free(patch.indices);
    free(patch.positions);
    free(patch.is_shared);
    free(patch.is_used);
    return succeeded ? BAKE_OK : set_memory_error(error);
}

static bool find_spans(lod_job *job) {
    const uint32_t count = (uint32_t)job->corners.count;
    uint32_t position_count;
    job->position_ids = allocate_array(count, sizeof *job->position_ids);
    if (!job->position_ids || !weld_records(job->corners.items, 3, count, job->position_ids, &position_count))
        return false;
    job->spans = allocate_array(position_count, sizeof *job->spans);
    if (!job->spans) return false;
    for (uint32_t i = 0; i < count; i++) {
        job->spans[job->position_ids[i]].last = i;
        job->spans[job->position_ids[count - 1 - i]].first = count - 1 - i;
    }
    return true;
}

bake_status build_occluder_lods(occluder_node *root, const bake_run *run, bake_error *error) {
    if (!root || root->count < 0) return BAKE_OK;
    lod_job job = {};
    /* The root is last, and needs no LOD because every viewpoint is inside it. */
    const bake_status status = collect_subtrees(root, &job) && find_spans(&job)
                                   ? parallel_for(run, nullptr, job.subtrees.count - 1, simplify_subtree, &job, error)
                                   : set_memory_error(error);
    free(job.corners.items);
    free(job.subtrees.items);
    free(job.position_ids);
    free(job.spans);
    return status;
}

void free_occluder_lods(occluder_node *node) {
    if (!node || node->count < 0) return;
    for (int32_t i = 0; i < node->count; i++) free_occluder_lods(node->children[i]);
    free_occluder_lods(node->lod);
    free(node->lod);
}
