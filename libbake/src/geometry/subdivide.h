#pragma once
#include <bake/surface.h>

#include "geometry/bisection.h"

/* Replaces the triangles of `scene` with the leaves of `tree`, which was made from its `surface`. Instances without a
 * split triangle are unchanged. */
bake_status apply_bisection(const bake_surface *surface, const bisection *tree, bake_scene *scene, bake_error *error);
