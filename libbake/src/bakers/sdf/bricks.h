#pragma once
#include <bake/sdf.h>

#include "bakers/sdf/bvh_node.h"

/* Both BVHs are in voxel units, with voxel (0, 0, 0) centered on the origin. Either may be empty. */
typedef struct sdf_geometry {
    distance_bvh exact;     /* Surfaces without added thickness. Their weights determine the sign. */
    distance_bvh thickened; /* Sheets that are given a thickness. */
    float half_thickness;
    bool has_inside, is_open;
} sdf_geometry;

/* Fills sdf->distances. */
bake_status fill_sdf_volume(const sdf_geometry *geometry, const bake_run *run, bake_sdf *sdf, bake_error *error);
