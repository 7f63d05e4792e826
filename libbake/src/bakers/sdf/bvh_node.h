/* Binary BVH nodes and triangles, for distance and winding number queries. */
#pragma once
#include <bake/vec3.h>

#include <stdint.h>

constexpr int POINT_PACKET_SIZE = 16;
constexpr int MAX_BVH_DEPTH = 64;

/* A rigid transform to the local space of a box or triangle: each coordinate is axis . p + offset. */
typedef struct local_frame {
    bake_vec3 axes[3];
    float offsets[3];
} local_frame;

/* In its frame the corners are (0, 0), (base, 0) and (apex_x, apex_y), and the base is the longest edge. */
typedef struct local_triangle {
    local_frame frame;
    float base, apex_x, apex_y;
    float weight; /* Its factor in the winding number, an integer. */
} local_triangle;

/* An oriented bounding box aligned with the surface. An AABB around a slanted patch is too loose to cull distant
 * queries. */
typedef struct bvh_node {
    local_frame frame;
    float half_extents[3];
    uint32_t first : 29, triangle_count
        : 3; /* A leaf's triangle range or, if triangle_count is 0, the first of two consecutive children. */
} bvh_node;

/* The far-field approximation of a node's winding number. */
typedef struct dipole {
    bake_vec3 center, moment; /* The moment sums weight x area x normal. */
    float radius, area;
} dipole;

typedef struct distance_bvh {
    uint32_t node_count, triangle_count;
    bvh_node *nodes; /* The root is first, and children follow their parents. */
    dipole *dipoles;
    local_triangle *triangles;
    uint32_t *source_indices; /* Each triangle's index in the mesh. */
} distance_bvh;

typedef struct point_packet {
    float x[POINT_PACKET_SIZE], y[POINT_PACKET_SIZE], z[POINT_PACKET_SIZE];
} point_packet;

/* Distances up to `exact_range` are exact; larger ones are overestimated by at most `tolerance`. */
typedef struct distance_query {
    float exact_range, tolerance;
    float lower_bounds[POINT_PACKET_SIZE]; /* Known lower bounds on the squared distances. */
    uint32_t nearest[POINT_PACKET_SIZE];   /* In: candidate triangles to test first. Out: the nearest triangles. */
} distance_query;
