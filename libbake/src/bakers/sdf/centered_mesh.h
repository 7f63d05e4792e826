/* Flattens a scene in double precision, so that a scene far from the world origin keeps its detail. */
#pragma once
#include <bake/surface.h>

/* Writes the world-space center of the baked instances. `scene` has passed bake_scene_check. */
void compute_scene_center(const bake_scene *scene, double center[3]);

/* Sets only the positions, relative to world-space `center`, and the indices. Drops occluders and degenerate triangles.
 * The caller frees `out` even on failure. */
bake_status create_centered_mesh(const bake_scene *scene, const double center[3], bake_surface *out, bake_error *error);
