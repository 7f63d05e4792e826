#pragma once
#include <bake/surface.h>

/* The first step of bake_surface_from_scene: transforms all vertices of the baked instances to world space, without
 * welding, and drops degenerate triangles. A missing or invalid normal is zero. The caller frees `out` even on failure.
 */
bake_status flatten_scene(const bake_scene *scene, bake_surface *out, bake_error *error);

/* Returns the AABB of the vertices that triangles reference. */
bake_box compute_triangle_bounds(const bake_surface *mesh);

/* Sums over the instances that are not occluders, and rejects too many vertices. */
bake_status count_baked_geometry(const bake_scene *scene, size_t *vertex_count, size_t *triangle_count,
                                 bake_error *error);

/* Appends the instance's triangles that have an area, and returns their count. Its transformed positions start at
 * out->positions[out->vertex_count]. Fills out->source_triangles unless that is nullptr. */
uint32_t append_instance_triangles(const bake_mesh *mesh, const bake_instance *instance, bake_surface *out);
