#include "bakers/sdf/patches.h"

#include "core/memory.h"
#include "geometry/triangle.h"

#include <stdlib.h>

constexpr double MIN_MEAN_MULTIPLICITY = 0.25; /* Below this, the file's winding is not evidence of a front side. */

/* Flood-fills from triangle `seed`. Two triangles that traverse their shared edge in the same direction have opposite
 * winding. */
static mesh_patch flood_patch(const mesh_connectivity *graph, uint32_t seed, uint32_t first, const mesh_patches *out) {
    mesh_patch patch = {.first = first, .count = 1};
    uint32_t *triangles = out->triangles + first;
    triangles[0] = seed;
    out->orientations[seed] = 1;
    double total_area = 0, signed_area = 0;
    for (uint32_t i = 0; i < patch.count; i++) {
        const uint32_t first_corner = 3 * triangles[i];
        const int8_t orientation = out->orientations[triangles[i]];
        const double area = compute_triangle_area(get_corner_position(graph->mesh, first_corner),
                                                  get_corner_position(graph->mesh, first_corner + 1),
                                                  get_corner_position(graph->mesh, first_corner + 2));
        total_area += area;
        signed_area += area * orientation * graph->multiplicities[triangles[i]];
        for (uint32_t corner = first_corner; corner < first_corner + 3; corner++) {
            const uint32_t other = graph->opposites[corner];
            patch.open_edge_count += other == OPEN_EDGE;
            patch.has_nonmanifold_edges |= other == NONMANIFOLD_EDGE;
            if (other >= NONMANIFOLD_EDGE || out->orientations[other / 3]) continue;
            out->orientations[other / 3] =
                (int8_t)(graph->position_ids[other] == graph->position_ids[corner] ? -orientation : orientation);
            triangles[patch.count++] = other / 3;
        }
    }
    for (uint32_t i = 0; i < patch.count && signed_area < 0; i++)
        out->orientations[triangles[i]] = (int8_t)-out->orientations[triangles[i]];
    if (fabs(signed_area) > MIN_MEAN_MULTIPLICITY * total_area)
        patch.multiplicity = (int8_t)fmax(round(fabs(signed_area) / total_area), 1);
    return patch;
}

bool find_patches(const mesh_connectivity *graph, mesh_patches *out) {
    const uint32_t count = graph->mesh->triangle_count;
    *out = (mesh_patches){.triangles = allocate_array(count, sizeof(uint32_t)),
                          .orientations = allocate_array(count, sizeof(int8_t))};
    if (!out->triangles || !out->orientations) return false;
    dynamic_array patches = {};
    for (uint32_t triangle = 0, first = 0; triangle < count; triangle++) {
        if (graph->is_dropped[triangle] || out->orientations[triangle]) continue;
        if (!reserve_items(&patches, 1, sizeof(mesh_patch))) return false;
        out->items = patches.items;
        out->items[patches.count] = flood_patch(graph, triangle, first, out);
        first += out->items[patches.count++].count;
    }
    out->count = (uint32_t)patches.count;
    return true;
}

void free_patches(mesh_patches *patches) {
    free(patches->items);
    free(patches->triangles);
    free(patches->orientations);
}
