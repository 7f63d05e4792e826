/* The cache records of a scene (after Ward et al. 1988), and the lookup of a ray hit's record.
 *
 * There is an octree for each of the six directions that a surface can mainly face. A leaf has a few records, and each
 * stands for the surface in that cell that is visible from its viewpoint. The visibility test prevents leaks: the
 * floor on one side of a wall never uses the record of the other side. All lengths are in tracer space. */
#pragma once
#include "integrator/path_batch.h"
#include "raytrace/tracer.h"

constexpr uint32_t NO_RECORD = UINT32_MAX;
constexpr uint32_t FACING_COUNT = 6;
constexpr uint32_t RECORD_TREE_DEPTH = 22;
constexpr uint32_t LEAF_FLAG = 1U << 31;

typedef struct cache_record {
    bake_vec3 viewpoint; /* Above the surface. */
    float cell_size;
    bool has_next;     /* The next record is in the same cell. */
    ray normal_ray;    /* Leaves a point near the middle of the surface. */
    bake_vec3 albedo;  /* At that point. */
    bake_box bounds;   /* The part of the cell that the surface occupies. */
    float form_factor; /* The mean fraction of a receiver's rays that hit the record, over those that do. */
} cache_record;

typedef struct record_tree {
    bake_vec3 corner; /* The minimum corner of the root cell. */
    float scale;      /* From lengths to integer coordinates, which have RECORD_TREE_DEPTH bits. */
    /* The roots, followed by the eight children of each interior node. An entry is the index of its first child,
     * LEAF_FLAG plus the index of its first record, or NO_RECORD. */
    uint32_t *nodes;
    cache_record *records;
    uint32_t record_count;
} record_tree;

void free_record_tree(record_tree *tree);

/* Returns twice the axis of the normal's largest component, plus 1 if that component is negative. */
static inline uint32_t get_facing(bake_vec3 normal) {
    const bake_vec3 magnitude = bake_abs(normal);
    const uint32_t is_x = (magnitude.x >= magnitude.y) & (magnitude.x >= magnitude.z),
                   is_y = !is_x & (magnitude.y >= magnitude.z), is_z = !is_x & !is_y;
    return 2 * is_y + 4 * is_z + ((is_x & (normal.x < 0)) | (is_y & (normal.y < 0)) | (is_z & (normal.z < 0)));
}

/* What a lookup can use of a record's light. */
typedef struct record_hint {
    /* INFINITY if another record of the cell is much different. A distant hit takes a record without the visibility
     * test if that is not much brighter than the batch's mean. A wrong record is then both rare and harmless. */
    float brightness;
    float distance_scale; /* Multiplies min_distance; above 1 where the light varies within the cell. */
} record_hint;

typedef struct record_lookup {
    float min_distance;       /* In cell sizes. A closer hit would resolve the cell, so it gets no record. */
    const record_hint *hints; /* Optional. */
} record_lookup;

/* Writes each hit's record, or NO_RECORD. `count` is at most PATH_BATCH_SIZE. */
void find_records(const record_tree *tree, const ray_tracer *tracer, const ray *rays, const ray_hit *hits, size_t count,
                  record_lookup lookup, uint32_t *record_indices);

/* Writes the indices of the paths whose hits have a record, and those records. Returns their count. */
uint32_t find_path_records(const record_tree *tree, const ray_tracer *tracer, const path_batch *paths,
                           record_lookup lookup, uint32_t *path_indices, uint32_t *record_indices);
