#pragma once
#include <bake/surface.h>

#include "bakers/sdf/bvh_node.h"

/* Builds the topology over `count` >= 1 triangles of `mesh`. Call free_bvh even on failure. */
bake_status build_bvh_topology(const bake_surface *mesh, const uint32_t *triangle_indices, uint32_t count,
                               const bake_run *run, distance_bvh *out, bake_error *error);

/* Computes the boxes and local triangles. Triangle weights are 0 until set_bvh_weights. */
bake_status fit_bvh_bounds(const bake_surface *mesh, const bake_run *run, distance_bvh *bvh, bake_error *error);

/* `weights` has one for each triangle of the mesh. */
void set_bvh_weights(const distance_bvh *bvh, const int8_t *weights);
void free_bvh(distance_bvh *bvh);

/* Transforms a point from the triangle's local frame to voxel space. */
static inline bake_vec3 get_triangle_point(const local_triangle *triangle, float x, float y, float height) {
    const bake_mat3 axes = {triangle->frame.axes[0], triangle->frame.axes[1], triangle->frame.axes[2]};
    return bake_apply(&axes, bake_v3(x - triangle->frame.offsets[0], y - triangle->frame.offsets[1],
                                     height - triangle->frame.offsets[2]));
}

static inline float get_local_triangle_area(const local_triangle *triangle) {
    return triangle->base * triangle->apex_y / 2;
}

static inline void set_packet_point(point_packet *packet, int lane, bake_vec3 point) {
    packet->x[lane] = point.x;
    packet->y[lane] = point.y;
    packet->z[lane] = point.z;
}
