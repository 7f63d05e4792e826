/* Points inside a solid, such as a floor's vertex inside a post. */
#pragma once
#include <bake/surface.h>

#include "bakers/mesh/point_lighting.h"

/* Whether the origin of `normal_ray` sees no environment, mostly opaque back faces, and no direct light. */
bool is_inside_solid(const point_lighting *lighting, const ray *normal_ray, uint32_t worker);

/* Moves each of `vertex_rays` that starts inside a solid to the exposed part of its triangles, if they have one. */
bake_status relocate_enclosed_vertices(const point_lighting *lighting, const bake_surface *surface, const bake_run *run,
                                       ray *vertex_rays, bake_error *error);
