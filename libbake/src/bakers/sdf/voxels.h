#pragma once
#include <bake/sdf.h>

/* Transforms a world-space point to voxel units, with voxel (0, 0, 0) centered on the origin. */
static inline bake_vec3 transform_to_voxel_space(const bake_sdf *sdf, double x, double y, double z) {
    const double scale = 1 / sdf->voxel_size;
    return bake_v3((float)((x - sdf->low[0]) * scale - 0.5), (float)((y - sdf->low[1]) * scale - 0.5),
                   (float)((z - sdf->low[2]) * scale - 0.5));
}
