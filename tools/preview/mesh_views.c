#include "preview/mesh_views.h"

#include "cli/messages.h"

#include <stdlib.h>

void draw_mesh_views(const bake_surface *surface, const bake_vec3 *vertex_colors, uint32_t tile, bake_vec3 *pixels) {
    static const bake_mat3 views[3] = {
        {{0, 0, 1}, {0, -1, 0}, {-1, 0, 0}}, {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}}, {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}}};
    float *depths = cli_allocate((size_t)3 * tile * tile, sizeof *depths);
    const bake_box box = bake_surface_bounds(surface);
    const float scale = 0.95F * (float)tile / bake_box_extent(box), middle = (float)tile / 2;
    for (size_t i = 0; i < (size_t)3 * surface->triangle_count; i++) {
        const uint32_t *corners = surface->indices + i / 3 * 3;
        bake_vec3 p[3], colors[3];
        for (int k = 0; k < 3; k++) {
            const bake_vec3 centered =
                bake_scale(bake_sub(surface->positions[corners[k]], bake_box_center(box)), scale);
            p[k] = bake_add(bake_apply(&views[i % 3], centered), bake_v3(middle, middle, (float)tile));
            colors[k] = vertex_colors[corners[k]];
        }
        const bake_vec3 low = bake_min(p[0], bake_min(p[1], p[2])), high = bake_max(p[0], bake_max(p[1], p[2]));
        const float area = bake_cross(bake_sub(p[1], p[0]), bake_sub(p[2], p[0])).z, last = (float)tile - 1;
        /* In pixels. It hides a back face that coincides with a front face. */
        const float depth_bias = bake_apply(&views[i % 3], surface->normals[corners[0]]).z < 0 ? -0.01F : 0;
        for (size_t y = (size_t)bake_clampf(low.y, 0, last); y <= (size_t)bake_clampf(high.y, 0, last); y++)
            for (size_t x = (size_t)bake_clampf(low.x, 0, last); x <= (size_t)bake_clampf(high.x, 0, last); x++) {
                const bake_vec3 pixel_center = {(float)x + 0.5F, (float)y + 0.5F, 0};
                const float a = bake_cross(bake_sub(p[1], pixel_center), bake_sub(p[2], pixel_center)).z / area;
                const float b = bake_cross(bake_sub(p[2], pixel_center), bake_sub(p[0], pixel_center)).z / area,
                            c = 1 - a - b;
                const float depth = a * p[0].z + b * p[1].z + c * p[2].z + depth_bias;
                const size_t pixel = (i % 3 * tile + y) * tile + x;
                if (!(a >= -1e-4F && b >= -1e-4F && c >= -1e-4F && depth > depths[pixel])) continue;
                depths[pixel] = depth;
                pixels[pixel] = bake_apply(&(bake_mat3){colors[0], colors[1], colors[2]}, bake_v3(a, b, c));
            }
    }
    free(depths);
}
