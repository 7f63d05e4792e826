/* Distances on a coarse lattice of one in eight voxels, whose bounds let most other voxels skip BVH traversal. */
#pragma once
#include "bakers/sdf/bvh_node.h"
#include "simd/dispatch.h"

constexpr int BRICK_SIDE = 16;
constexpr int LATTICE_SIDE = 8;

/* Both by z, y and x. */
typedef struct distance_lattice {
    uint32_t nearest[LATTICE_SIDE][LATTICE_SIDE][LATTICE_SIDE];
    float lower_bounds[BRICK_SIDE][BRICK_SIDE][BRICK_SIDE]; /* Lower bounds on the squared distances. */
} distance_lattice;

void compute_lattice(simd_target simd, const distance_bvh *bvh, bake_vec3 corner, distance_lattice *out);

/* Sets the lower bounds and candidate triangles for the packet whose first voxel is (x, y, z) in the brick. */
void seed_distance_query(const distance_lattice *lattice, uint32_t x, uint32_t y, uint32_t z, distance_query *query);
