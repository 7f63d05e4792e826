/* Distance and winding number queries. */
#pragma once
#include "bakers/sdf/bvh_node.h"
#include "simd/dispatch.h"

typedef struct query_kernels {
    /* Writes each point's distance to the nearest triangle. */
    void (*query_distances)(const distance_bvh *bvh, const point_packet *packet, distance_query *query,
                            float *distances);

    /* Writes approximate winding numbers. A node is treated as a dipole beyond `opening_ratio` times its radius. */
    void (*query_windings)(const distance_bvh *bvh, const point_packet *packet, float opening_ratio, float *windings);

    /* Writes the exact winding numbers of the triangles in `indices` alone. */
    void (*sum_triangle_windings)(const distance_bvh *bvh, const uint32_t *indices, size_t count,
                                  const point_packet *packet, float *windings);
} query_kernels;

DECLARE_KERNELS(query_kernels)
