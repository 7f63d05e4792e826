#pragma once
#include <bake/scene.h>

/* Validates the scene, and writes the AABB of the non-degenerate triangles of the instances that are not occluders.
 * The box and the errors are those of flatten_scene and compute_triangle_bounds, but no instance is copied. */
bake_status compute_scene_bounds(const bake_scene *scene, bake_box *out, bake_error *error);
