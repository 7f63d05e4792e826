/* The origins of rays that leave a vertex. All lengths are in tracer space. */
#pragma once
#include <bake/surface.h>

#include "raytrace/tracer.h"

/* A point on the surface, and the interval from which its offset is selected. */
typedef struct ray_anchor {
    bake_vec3 point, normal;
    bake_vec3 inward; /* Points toward the point's own triangles; zero in their interior. */
    float min_offset, max_offset;
} ray_anchor;

/* Returns the anchor of a world-space point on the triangle with the world-space `corners`. `is_traced` indicates that
 * the tracer has a vertex with exactly this position. */
ray_anchor make_ray_anchor(const ray_tracer *tracer, const bake_mat3 *corners, bake_vec3 position, bake_vec3 normal,
                           float instance_error, bool is_traced);

/* Writes a ray for each anchor, from its offset origin along its normal. */
void spawn_anchor_rays(const ray_tracer *tracer, const ray_anchor *anchors, size_t count, ray *normal_rays);

/* Returns such a ray for each vertex, or nullptr if allocation fails. */
ray *spawn_vertex_rays(const bake_surface *surface, const ray_tracer *tracer);
