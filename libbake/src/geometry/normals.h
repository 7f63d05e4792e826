#pragma once
#include <bake/surface.h>

/* Returns a unit normal for each corner, from positions and indices alone: the angle-weighted mean of the adjacent face
 * normals, split at creases over 60 degrees. Returns nullptr if allocation fails. */
bake_vec3 *compute_corner_normals(const bake_surface *surface);
