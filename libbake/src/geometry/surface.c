#include "core/memory.h"
#include "core/status.h"
#include "geometry/flatten.h"
#include "geometry/normals.h"
#include "geometry/surface_vertex.h"
#include "geometry/topology.h"
#include "geometry/weld.h"

#include <stdlib.h>

static bool lacks_normal(const bake_surface *flattened, uint32_t index) {
    return bake_dot(flattened->normals[index], flattened->normals[index]) == 0;
}

static bool lacks_any_normal(const bake_surface *flattened) {
    for (size_t corner = 0; corner < (size_t)3 * flattened->triangle_count; corner++)
        if (lacks_normal(flattened, flattened->indices[corner])) return true;
    return false;
}

/* One vertex per corner, ordered by source vertex; `ids` receives the welded indices. */
typedef struct weld_state {
    vertex_adjacency adjacency;
    surface_vertex *vertices;
    uint32_t *ids;
    uint32_t welded_count;
} weld_state;

static bool weld_submeshes(const bake_scene *scene, bake_surface *surface, const bake_vec3 *corner_normals,
                           weld_state *weld) {
    for (uint32_t p = 0; p < surface->part_count; p++) {
        bake_part *submesh = &surface->parts[p];
        const bake_mesh *mesh = &scene->meshes[scene->instances[submesh->instance].mesh];
        const uint32_t first = 3 * submesh->first_triangle, count = 3 * submesh->triangle_count;
        for (uint32_t i = first; i < first + count; i++) {
            const uint32_t corner = weld->adjacency.corners[i], index = surface->indices[corner];
            const bool generated = corner_normals && lacks_normal(surface, index);
            weld->vertices[i] = (surface_vertex){surface->positions[index],
                                                 generated ? corner_normals[corner] : surface->normals[index],
                                                 get_vertex_paint(mesh, index - submesh->first_vertex)};
        }
        if (!weld_records(&weld->vertices[first].position.x, sizeof(surface_vertex) / sizeof(float), count,
                          weld->ids + first, &submesh->vertex_count))
            return false;
        submesh->first_vertex = weld->welded_count;
        weld->welded_count += submesh->vertex_count;
        for (uint32_t i = first; i < first + count; i++) weld->ids[i] += submesh->first_vertex;
    }
    return true;
}

static bool store_welded_vertices(bake_surface *surface, const weld_state *weld) {
    free(surface->positions);
    free(surface->normals);
    surface->vertex_count = weld->welded_count;
    surface->positions = allocate_array(weld->welded_count, sizeof(bake_vec3));
    surface->normals = allocate_array(weld->welded_count, sizeof(bake_vec3));
    surface->paints = allocate_array(weld->welded_count, sizeof(bake_paint));
    if (!surface->positions || !surface->normals || !surface->paints) return false;
    for (uint32_t i = 0; i < 3 * surface->triangle_count; i++) {
        surface->indices[weld->adjacency.corners[i]] = weld->ids[i];
        surface->positions[weld->ids[i]] = weld->vertices[i].position;
        surface->normals[weld->ids[i]] = weld->vertices[i].normal;
        surface->paints[weld->ids[i]] = weld->vertices[i].attributes;
    }
    return true;
}

static bool find_twins(bake_surface *surface) {
    bake_vec3(*pairs)[2] = allocate_array(surface->vertex_count, sizeof *pairs);
    uint32_t *first_indices = allocate_array(surface->vertex_count, sizeof *first_indices), distinct_count,
             seen_count = 0;
    uint32_t *twins = surface->twins = allocate_array(surface->vertex_count, sizeof *twins);
    for (uint32_t i = 0; pairs && i < surface->vertex_count; i++) {
        pairs[i][0] = surface->positions[i];
        pairs[i][1] = surface->normals[i];
    }
    const bool succeeded =
        pairs && first_indices && twins && weld_records(&pairs[0]->x, 6, surface->vertex_count, twins, &distinct_count);
    for (uint32_t i = 0; succeeded && i < surface->vertex_count; i++) {
        if (twins[i] == seen_count) first_indices[seen_count++] = i;
        twins[i] = first_indices[twins[i]];
    }
    free(pairs);
    free(first_indices);
    return succeeded;
}

static bool weld_vertices(const bake_scene *scene, bake_surface *surface) {
    const uint32_t corner_count = 3 * surface->triangle_count;
    bake_vec3 *corner_normals = nullptr;
    if (lacks_any_normal(surface)) {
        corner_normals = compute_corner_normals(surface);
        if (!corner_normals) return false;
    }
    weld_state weld = {.vertices = allocate_array(corner_count, sizeof(surface_vertex)),
                       .ids = allocate_array(corner_count, sizeof(uint32_t))};
    const bool succeeded =
        weld.vertices && weld.ids &&
        build_vertex_adjacency(surface->indices, corner_count, surface->vertex_count, &weld.adjacency) &&
        weld_submeshes(scene, surface, corner_normals, &weld) && store_welded_vertices(surface, &weld);
    free_vertex_adjacency(&weld.adjacency);
    free(weld.vertices);
    free(weld.ids);
    free(corner_normals);
    return succeeded;
}

bake_status bake_surface_from_scene(const bake_scene *scene, bake_surface *out, bake_error *error) {
    bake_status status = flatten_scene(scene, out, error);
    if (status == BAKE_OK && !(weld_vertices(scene, out) && find_twins(out))) status = set_memory_error(error);
    if (status != BAKE_OK) bake_surface_free(out);
    return status;
}

void bake_surface_free(bake_surface *surface) {
    for (uint32_t i = 0; i < surface->part_count; i++) free(surface->parts[i].name);
    free(surface->positions);
    free(surface->normals);
    free(surface->indices);
    free(surface->parts);
    free(surface->paints);
    free(surface->source_triangles);
    free(surface->twins);
    *surface = (bake_surface){};
}

bake_box bake_surface_bounds(const bake_surface *surface) {
    bake_box box = bake_box_empty();
    for (uint32_t i = 0; i < surface->vertex_count; i++) box = bake_box_with(box, surface->positions[i]);
    return box;
}
