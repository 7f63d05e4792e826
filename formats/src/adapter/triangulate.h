/* Triangulates simple polygons. */
#pragma once
#include <bake/base.h>
#include <bake/vec3.h>

constexpr uint32_t MAX_CONCAVE_CORNER_COUNT = 20000;

/* Writes count - 2 triangles, as indices into `points`, with the polygon's winding order. A convex polygon becomes a
 * fan around its first corner. */
bake_status triangulate_polygon(const bake_vec3 *points, uint32_t count, uint32_t *triangles, bake_error *error);
