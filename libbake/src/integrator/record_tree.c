#include "integrator/record_tree.h"

#include "raytrace/ray_queries.h"

#include <stdlib.h>

constexpr float MAX_UNTESTED_BRIGHTNESS = 4;  /* Over the batch's mean. */
constexpr float MIN_UNTESTED_DISTANCE = 0.5F; /* In cell sizes. */
constexpr size_t MIN_UNTESTED_BATCH = 32;     /* A smaller batch has no reliable mean. */

void free_record_tree(record_tree *tree) {
    free(tree->nodes);
    free(tree->records);
    *tree = (record_tree){};
}

/* The hits that are still being looked up. */
typedef struct record_queries {
    uint32_t count, hit_indices[PATH_BATCH_SIZE];
    uint32_t entries[PATH_BATCH_SIZE]; /* A node's entry during the descent, and then a record index. */
    bake_vec3 points[PATH_BATCH_SIZE];
} record_queries;

/* The point is moved back along the ray and off the surface, so that it is on the right side of adjacent walls too. */
static void start_queries(const record_tree *tree, const ray *rays, const ray_hit *hits, size_t count,
                          record_queries *out) {
    static const bake_vec3 axes[FACING_COUNT] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}, {0, 0, 1}, {0, 0, -1}};
    out->count = 0;
    for (uint32_t i = 0; i < count; i++) {
        out->hit_indices[out->count] = i;
        out->count += hits[i].found;
    }
    for (uint32_t k = 0; k < out->count; k++) {
        const uint32_t i = out->hit_indices[k],
                       facing = get_facing(hits[i].normal) ^ (bake_dot(hits[i].normal, rays[i].direction) > 0);
        const bake_vec3 point = bake_add_scaled(rays[i].origin, rays[i].direction, 0.9999F * hits[i].distance);
        out->points[k] =
            bake_add_scaled(point, axes[facing], 1e-6F * (hits[i].distance + bake_largest(bake_abs(point))));
        out->entries[k] = tree->nodes[facing];
    }
}

/* All queries descend one level at a time, so that their loads overlap. */
static void descend_to_leaves(const record_tree *tree, record_queries *queries) {
    uint32_t x[PATH_BATCH_SIZE], y[PATH_BATCH_SIZE], z[PATH_BATCH_SIZE], active[PATH_BATCH_SIZE + 1], active_count = 0;
    const float limit = 1U << RECORD_TREE_DEPTH;
    for (uint32_t k = 0; k < queries->count; k++) {
        const bake_vec3 cell = bake_scale(bake_sub(queries->points[k], tree->corner), tree->scale);
        if (!(bake_largest(cell) < limit && bake_largest(bake_scale(cell, -1)) <= 0)) {
            queries->entries[k] = NO_RECORD;
            continue;
        }
        x[k] = (uint32_t)(int32_t)cell.x;
        y[k] = (uint32_t)(int32_t)cell.y << 1;
        z[k] = (uint32_t)(int32_t)cell.z << 2;
        active[active_count] = k;
        active_count += queries->entries[k] < LEAF_FLAG;
    }
    for (uint32_t bit = RECORD_TREE_DEPTH - 1; active_count > 0; bit--) {
        uint32_t remaining_count = 0;
        for (uint32_t j = 0; j < active_count; j++) {
            const uint32_t k = active[j], child = (x[k] >> bit & 1) | (y[k] >> bit & 2) | (z[k] >> bit & 4);
            queries->entries[k] = tree->nodes[queries->entries[k] + child];
            active[remaining_count] = k;
            remaining_count += queries->entries[k] < LEAF_FLAG;
        }
        active_count = remaining_count;
    }
}

static void keep_query(record_queries *queries, uint32_t from, uint32_t record_index, bool is_kept) {
    queries->hit_indices[queries->count] = queries->hit_indices[from];
    queries->points[queries->count] = queries->points[from];
    queries->entries[queries->count] = record_index;
    queries->count += is_kept;
}

/* Resolves the queries that are visible from their record, and moves the others to the cell's next record. */
static void test_visibility(const record_tree *tree, const ray_tracer *tracer, record_queries *queries,
                            uint32_t *record_indices) {
    ray rays[PATH_BATCH_SIZE];
    ray_hit occluders[PATH_BATCH_SIZE];
    const uint32_t count = queries->count;
    for (uint32_t k = 0; k < count; k++) {
        const bake_vec3 viewpoint = tree->records[queries->entries[k]].viewpoint;
        rays[k] = (ray){viewpoint, bake_sub(queries->points[k], viewpoint), 0, 1};
    }
    trace_rays(tracer, rays, count, false, true, occluders);
    queries->count = 0;
    for (uint32_t k = 0; k < count; k++) {
        const uint32_t record_index = queries->entries[k];
        record_indices[queries->hit_indices[k]] = occluders[k].found ? NO_RECORD : record_index;
        keep_query(queries, k, record_index + 1, occluders[k].found & tree->records[record_index].has_next);
    }
}

/* Returns the brightness up to which a record needs no visibility test. */
static float get_brightness_limit(const record_queries *queries, const record_hint *hints, size_t ray_count) {
    float sum = 0;
    for (uint32_t k = 0; k < queries->count; k++) {
        const float brightness =
            queries->entries[k] == NO_RECORD ? 0 : hints[queries->entries[k] - LEAF_FLAG].brightness;
        sum += brightness < INFINITY ? brightness : 0;
    }
    return MAX_UNTESTED_BRIGHTNESS * sum / (float)ray_count;
}

void find_records(const record_tree *tree, const ray_tracer *tracer, const ray *rays, const ray_hit *hits, size_t count,
                  record_lookup lookup, uint32_t *record_indices) {
    for (size_t i = 0; i < count; i++) record_indices[i] = NO_RECORD;
    if (tree->record_count == 0) return;
    record_queries queries;
    start_queries(tree, rays, hits, count, &queries);
    descend_to_leaves(tree, &queries);
    const float limit =
        lookup.hints && count >= MIN_UNTESTED_BATCH ? get_brightness_limit(&queries, lookup.hints, count) : -1;
    const uint32_t hit_count = queries.count;
    queries.count = 0;
    for (uint32_t k = 0; k < hit_count; k++) {
        if (queries.entries[k] == NO_RECORD) continue;
        const uint32_t record_index = queries.entries[k] - LEAF_FLAG, i = queries.hit_indices[k];
        const record_hint hint = lookup.hints ? lookup.hints[record_index] : (record_hint){INFINITY, 1};
        const float distance = hits[i].distance / tree->records[record_index].cell_size;
        const bool is_usable = distance >= lookup.min_distance * hint.distance_scale,
                   is_trusted = (distance >= MIN_UNTESTED_DISTANCE) & (hint.brightness <= limit);
        record_indices[i] = (is_usable & is_trusted) ? record_index : NO_RECORD;
        keep_query(&queries, k, record_index, is_usable & !is_trusted);
    }
    while (queries.count > 0) test_visibility(tree, tracer, &queries, record_indices);
}

uint32_t find_path_records(const record_tree *tree, const ray_tracer *tracer, const path_batch *paths,
                           record_lookup lookup, uint32_t *path_indices, uint32_t *record_indices) {
    find_records(tree, tracer, paths->rays, paths->hits, paths->count, lookup, record_indices);
    uint32_t count = 0;
    for (uint32_t i = 0; i < paths->count; i++) {
        path_indices[count] = i;
        record_indices[count] = record_indices[i];
        count += record_indices[i] != NO_RECORD;
    }
    return count;
}
