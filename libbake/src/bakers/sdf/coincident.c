/* Two patches coincide if they have the same boundary and enclose almost no volume between them. */
#include "bakers/sdf/coincident.h"

#include "bakers/sdf/moments.h"
#include "bakers/sdf/patches.h"
#include "core/memory.h"
#include "geometry/triangle.h"
#include "math/sampling.h"

#include <stdlib.h>

/* Limits on compute_relative_volume. The two triangulations of a nonplanar quad bound a tetrahedron, which reaches
 * 0.052 if it is regular. */
constexpr double MAX_GAP_VOLUME = 3e-5;
constexpr double MAX_QUAD_GAP_VOLUME = 0.03;
constexpr float FOLD_COSINE = -0.7F;
constexpr uint32_t MAX_COMPARISONS = 16; /* Per patch, which avoids quadratic time. */

typedef struct patch_boundary {
    uint64_t hash;
    uint32_t patch;
    int direction; /* 1 or -1. Patches with equal hashes and directions traverse the boundary in the same order. */
} patch_boundary;

static bake_vec3 compute_face_normal(const bake_surface *mesh, size_t triangle) {
    return compute_triangle_normal(get_corner_position(mesh, 3 * triangle), get_corner_position(mesh, 3 * triangle + 1),
                                   get_corner_position(mesh, 3 * triangle + 2));
}

/* On the border of a two-sided surface, a manifold edge joins the front to the back. Unlinking it separates them.
 * Returns whether an edge was unlinked. */
static bool unlink_folds(const mesh_connectivity *graph) {
    bool has_folds = false;
    for (uint32_t corner = 0; corner < 3 * graph->mesh->triangle_count; corner++) {
        const uint32_t other = graph->opposites[corner];
        if (graph->is_dropped[corner / 3] || other >= corner) continue;
        const float cosine =
            bake_dot(compute_face_normal(graph->mesh, corner / 3), compute_face_normal(graph->mesh, other / 3));
        if ((graph->position_ids[other] == graph->position_ids[corner] ? -cosine : cosine) > FOLD_COSINE) continue;
        graph->opposites[corner] = graph->opposites[other] = OPEN_EDGE;
        has_folds = true;
    }
    return has_folds;
}

static uint64_t hash_directed_edge(uint32_t start, uint32_t end) {
    return (uint64_t)hash_pair(start, end) << 32 | hash_pair(~end, start);
}

/* The hash of each edge is antisymmetric, so that reversing the patch negates the sum. */
static patch_boundary hash_boundary(const mesh_connectivity *graph, const mesh_patches *patches, uint32_t index) {
    const mesh_patch *patch = &patches->items[index];
    uint64_t sum = 0;
    for (uint32_t i = patch->first; i < patch->first + patch->count; i++) {
        const uint32_t triangle = patches->triangles[i];
        for (uint32_t corner = 3 * triangle; corner < 3 * triangle + 3; corner++) {
            if (graph->opposites[corner] < NONMANIFOLD_EDGE) continue;
            const uint32_t start = graph->position_ids[corner], end = graph->position_ids[get_next_corner(corner)];
            const uint64_t hash = hash_directed_edge(start, end) - hash_directed_edge(end, start);
            sum += patches->orientations[triangle] > 0 ? hash : -hash;
        }
    }
    return sum < -sum ? (patch_boundary){sum, index, 1} : (patch_boundary){-sum, index, -1};
}

static int compare_boundaries(const void *left, const void *right) {
    const patch_boundary *a = left, *b = right;
    if (a->hash != b->hash) return a->hash < b->hash ? -1 : 1;
    return (a->patch > b->patch) - (a->patch < b->patch);
}

/* Drops `duplicate` if it coincides with `original`, and returns whether it did. */
static bool drop_if_coincident(mesh_connectivity *graph, const mesh_patches *patches, patch_boundary original,
                               patch_boundary duplicate) {
    const mesh_patch *kept = &patches->items[original.patch], *dropped = &patches->items[duplicate.patch];
    if (graph->is_dropped[patches->triangles[kept->first]]) return false;
    const int direction = original.direction * duplicate.direction;
    surface_moments gap = compute_patch_moments(graph->mesh, patches, original.patch);
    const surface_moments other = compute_patch_moments(graph->mesh, patches, duplicate.patch);
    add_moments(&gap, &other, -direction);
    const bool are_quads = kept->count == 2 && dropped->count == 2;
    if (fabs(compute_relative_volume(&gap)) > (are_quads ? MAX_QUAD_GAP_VOLUME : MAX_GAP_VOLUME)) return false;
    for (uint32_t i = kept->first; i < kept->first + kept->count; i++)
        add_multiplicity(graph, patches->triangles[i],
                         patches->orientations[patches->triangles[i]] * direction * dropped->multiplicity);
    for (uint32_t i = dropped->first; i < dropped->first + dropped->count; i++)
        graph->is_dropped[patches->triangles[i]] = true;
    graph->duplicate_count += dropped->count;
    return true;
}

static bool compare_patches(mesh_connectivity *graph, const mesh_patches *patches) {
    patch_boundary *boundaries = allocate_array(patches->count, sizeof *boundaries);
    if (!boundaries) return false;
    for (uint32_t i = 0; i < patches->count; i++) boundaries[i] = hash_boundary(graph, patches, i);
    qsort(boundaries, patches->count, sizeof *boundaries, compare_boundaries);
    for (uint32_t i = 0, first = 0; i < patches->count; i++) {
        if (boundaries[i].hash != boundaries[first].hash) first = i;
        if (boundaries[i].hash == 0) continue; /* A closed patch. */
        for (uint32_t j = first; j < i && j < first + MAX_COMPARISONS; j++)
            if (drop_if_coincident(graph, patches, boundaries[j], boundaries[i])) break;
    }
    free(boundaries);
    return true;
}

bool drop_coincident_patches(mesh_connectivity *graph) {
    const uint32_t previous_count = graph->duplicate_count;
    const bool has_folds = unlink_folds(graph);
    mesh_patches patches;
    const bool succeeded = find_patches(graph, &patches) && compare_patches(graph, &patches);
    free_patches(&patches);
    if (has_folds || graph->duplicate_count > previous_count) link_edges(graph);
    return succeeded;
}
