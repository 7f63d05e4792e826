/* The properties of a component that do not depend on the rest of the mesh. */
#pragma once
#include "bakers/sdf/bvh_node.h"
#include "simd/dispatch.h"

constexpr int SURFACE_SAMPLE_COUNT = POINT_PACKET_SIZE / 2;

typedef struct component_measures {
    point_packet points; /* In pairs, just either side of the surface. */
    float area;
    float upward_area, downward_area; /* Of the horizontal triangles whose fronts face +Y, and -Y. */
    float enclosure;                  /* The mean surface winding number. */
} component_measures;

/* `triangles` holds `count` >= 1 indices of bvh->triangles, whose weights are set. */
component_measures measure_component(simd_target simd, const distance_bvh *bvh, const uint32_t *triangles,
                                     uint32_t count);

bake_box compute_component_bounds(const distance_bvh *bvh, const uint32_t *triangles, uint32_t count);

/* Returns the mean of one winding number for each of component_measures.points. */
float compute_mean_winding(const float *windings);
