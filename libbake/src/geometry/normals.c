#include "geometry/normals.h"

#include "core/memory.h"
#include "geometry/topology.h"
#include "geometry/triangle.h"
#include "geometry/weld.h"

#include <stdlib.h>

/* Slightly below cos(60 degrees), so that rounding treats all edges of a hexagonal prism alike. */
constexpr float CREASE_COSINE = 0.499F;

static float compute_corner_angle(const bake_surface *surface, uint32_t corner) {
    const bake_vec3 *positions = surface->positions, position = positions[surface->indices[corner]];
    const bake_vec3 a = bake_normalize(bake_sub(positions[surface->indices[get_next_corner(corner)]], position));
    const bake_vec3 b = bake_normalize(bake_sub(positions[surface->indices[get_previous_corner(corner)]], position));
    return bake_maxf(acosf(bake_clampf(bake_dot(a, b), -1, 1)), 1e-6F);
}

/* Puts two corners in one group when their triangles share a smooth edge that ends there. */
static void join_across_smooth_edges(const uint32_t *position_ids, const vertex_adjacency *adjacency,
                                     const bake_vec3 *face_normals, uint32_t corner_count, uint32_t *groups) {
    for (uint32_t corner = 0; corner < corner_count; corner++) groups[corner] = corner;
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        const uint32_t end = get_next_corner(corner), from = position_ids[corner], to = position_ids[end];
        /* The triangle across finds this edge too, so searching from the end with the smaller fan is enough. */
        if (adjacency->starts[to + 1] - adjacency->starts[to] > adjacency->starts[from + 1] - adjacency->starts[from])
            continue;
        for (uint32_t i = adjacency->starts[to]; i < adjacency->starts[to + 1]; i++) {
            const uint32_t other = adjacency->corners[i];
            if (position_ids[get_next_corner(other)] != from ||
                bake_dot(face_normals[corner / 3], face_normals[other / 3]) < CREASE_COSINE)
                continue;
            join_sets(groups, end, other);
            join_sets(groups, corner, get_next_corner(other));
        }
    }
}

static void average_groups(const bake_surface *surface, const bake_vec3 *face_normals, uint32_t *groups,
                           bake_vec3 *normals) {
    const uint32_t corner_count = 3 * surface->triangle_count;
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        bake_vec3 *sum = &normals[find_set(groups, corner)];
        *sum = bake_add_scaled(*sum, face_normals[corner / 3], compute_corner_angle(surface, corner));
    }
    for (uint32_t corner = 0; corner < corner_count; corner++) {
        const uint32_t group = find_set(groups, corner);
        normals[corner] = group == corner ? bake_normalize(normals[corner]) : normals[group];
        if (bake_dot(normals[corner], normals[corner]) == 0) normals[corner] = face_normals[corner / 3];
    }
}

bake_vec3 *compute_corner_normals(const bake_surface *surface) {
    const uint32_t corner_count = 3 * surface->triangle_count;
    uint32_t *vertex_position_ids = allocate_array(surface->vertex_count, sizeof(uint32_t)), position_count = 0;
    uint32_t *position_ids = allocate_array(corner_count, sizeof(uint32_t));
    uint32_t *groups = allocate_array(corner_count, sizeof(uint32_t));
    bake_vec3 *face_normals = allocate_array(surface->triangle_count, sizeof(bake_vec3)), *normals = nullptr;
    vertex_adjacency adjacency = {};
    if (vertex_position_ids && position_ids && groups && face_normals &&
        weld_records(&surface->positions->x, 3, surface->vertex_count, vertex_position_ids, &position_count)) {
        for (uint32_t corner = 0; corner < corner_count; corner++)
            position_ids[corner] = vertex_position_ids[surface->indices[corner]];
        if (build_vertex_adjacency(position_ids, corner_count, position_count, &adjacency))
            normals = allocate_array(corner_count, sizeof(bake_vec3));
    }
    if (normals) {
        const bake_vec3 *positions = surface->positions;
        for (size_t i = 0; i < surface->triangle_count; i++) {
            const uint32_t *corners = surface->indices + 3 * i;
            face_normals[i] =
                compute_triangle_normal(positions[corners[0]], positions[corners[1]], positions[corners[2]]);
        }
        join_across_smooth_edges(position_ids, &adjacency, face_normals, corner_count, groups);
        average_groups(surface, face_normals, groups, normals);
    }
    free_vertex_adjacency(&adjacency);
    free(vertex_position_ids);
    free(position_ids);
    free(groups);
    free(face_normals);
    return normals;
}
