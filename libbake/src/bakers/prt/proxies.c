/* A triangle's vertices are proxies for it only if it is small, agrees with their normals and lies inside a smooth
 * patch. Vertices on hard edges and boundaries lie where surfaces meet, which is darker than the faces between them. */
#include "bakers/prt/proxies.h"

#include "core/memory.h"
#include "geometry/topology.h"
#include "geometry/transform.h"
#include "geometry/triangle.h"
#include "math/sampling.h"

#include <stdlib.h>

constexpr float MAX_EDGE_LENGTH = 0.03F; /* As a fraction of the surface's extent. */
constexpr float MIN_COSINE = 0.5F;

/* Returns a checksum per vertex that is 0 if its fan is closed, where each neighbor occurs once as the next corner and
 * once as the previous. */
static uint32_t *find_open_fans(const bake_surface *surface) {
    const uint32_t *twins = surface->twins, *indices = surface->indices;
    uint32_t *balance = allocate_array(surface->vertex_count, sizeof *balance);
    for (uint32_t corner = 0; balance && corner < 3 * surface->triangle_count; corner++)
        balance[twins[indices[corner]]] += hash_pair(0, twins[indices[get_next_corner(corner)]]) -
                                           hash_pair(0, twins[indices[get_previous_corner(corner)]]);
    return balance;
}

static bool make_proxy(const bake_surface *surface, const uint32_t *open_fans, float extent, const uint32_t *corners,
                       bool mirrored, proxy_triangle *out) {
    const bake_vec3 *positions = surface->positions;
    const bake_vec3 normal =
        compute_triangle_normal(positions[corners[0]], positions[corners[1]], positions[corners[2]]);
    float max_length = 0;
    for (uint32_t i = 0; i < 3; i++) {
        if (open_fans[surface->twins[corners[i]]] || bake_dot(normal, surface->normals[corners[i]]) < MIN_COSINE)
            return false;
        const bake_vec3 edge = bake_sub(positions[corners[i]], positions[corners[get_next_corner(i)]]);
        max_length = bake_maxf(max_length, bake_length(bake_scale(edge, 1 / extent)));
    }
    if (max_length > MAX_EDGE_LENGTH) return false;
    *out = (proxy_triangle){{corners[0], corners[mirrored ? 2 : 1], corners[mirrored ? 1 : 2]}, normal, max_length};
    return true;
}

bool build_proxy_table(const bake_scene *scene, const bake_surface *surface, proxy_table *out) {
    *out = (proxy_table){.first_triangle = allocate_array(scene->instance_count, sizeof(uint32_t))};
    if (!out->first_triangle) return false;
    uint32_t count = 0;
    for (uint32_t i = 0; i < scene->instance_count; i++) out->first_triangle[i] = NO_PROXY;
    for (uint32_t p = 0; p < surface->part_count; p++) {
        out->first_triangle[surface->parts[p].instance] = count;
        count += scene->meshes[scene->instances[surface->parts[p].instance].mesh].triangle_count;
    }
    out->triangles = allocate_array(count, sizeof *out->triangles);
    uint32_t *open_fans = out->triangles ? find_open_fans(surface) : nullptr;
    if (!open_fans) return false;
    const float extent = bake_box_extent(bake_surface_bounds(surface));
    double areas[2] = {}; /* Without and with proxies. */
    for (uint32_t p = 0; p < surface->part_count; p++) {
        const bake_part *part = &surface->parts[p];

        const bool mirrored = is_mirrored(&scene->instances[part->instance]);
        proxy_triangle *triangles = out->triangles + out->first_triangle[part->instance];
        for (size_t i = part->first_triangle; i < part->first_triangle + part->triangle_count; i++) {
            const uint32_t *corners = surface->indices + 3 * i;
            const bool is_usable =
                make_proxy(surface, open_fans, extent, corners, mirrored, &triangles[surface->source_triangles[i]]);
            const bake_vec3 a = surface->positions[corners[0]];
            areas[is_usable] += compute_triangle_area(
                bake_v3(0, 0, 0), bake_scale(bake_sub(surface->positions[corners[1]], a), 1 / extent),
                bake_scale(bake_sub(surface->positions[corners[2]], a), 1 / extent));
        }
    }
    out->usable_fraction = areas[1] > 0 ? (float)(areas[1] / (areas[0] + areas[1])) : 0;
    free(open_fans);
    return true;
}

void free_proxy_table(proxy_table *table) {
    free(table->triangles);
    free(table->first_triangle);
}
