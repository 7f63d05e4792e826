/* A software rasterizer for previews of per-vertex bakes. */
#pragma once
#include <bake/surface.h>

/* Square views of colored vertices from +X, +Y and +Z, one after another. */
void draw_mesh_views(const bake_surface *surface, const bake_vec3 *vertex_colors, uint32_t tile, bake_vec3 *pixels);
