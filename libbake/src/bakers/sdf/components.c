#include "bakers/sdf/components.h"

#include "bakers/sdf/cells.h"
#include "bakers/sdf/coincident.h"
#include "bakers/sdf/connectivity.h"
#include "bakers/sdf/patches.h"
#include "core/memory.h"

#include <stdlib.h>

/* Creates a component for each group, and replaces each patch's group by the component's index. */
static bool create_components(const mesh_patches *patches, patch_assignment *assignments, mesh_components *out) {
    uint32_t *numbers = allocate_array(patches->count, 2 * sizeof *numbers); /* For each group: its index plus 1. */
    out->items = allocate_array(patches->count, sizeof *out->items);
    const bool succeeded = numbers && out->items;
    for (uint32_t i = 0; i < patches->count && succeeded; i++)
        if (!numbers[assignments[i].group]) numbers[assignments[i].group] = ++out->count;
    for (uint32_t i = 0; i < patches->count && succeeded; i++) assignments[i].group = numbers[assignments[i].group] - 1;
    free(numbers);
    return succeeded;
}

/* Appends the patch's triangles to its component, whose `first` is known. */
static void append_patch(const mesh_patches *patches, uint32_t index, patch_assignment assignment,
                         mesh_components *out) {
    const mesh_patch *patch = &patches->items[index];
    mesh_component *component = &out->items[assignment.group];
    uint32_t *destination = out->triangles + component->first + component->count + component->interior_count;
    for (uint32_t i = 0; i < patch->count; i++) {
        const uint32_t triangle = destination[i] = patches->triangles[patch->first + i];
        out->weights[triangle] = (int8_t)(assignment.weight * patches->orientations[triangle]);
    }
    *(assignment.weight ? &component->count : &component->interior_count) += patch->count;
    component->is_oriented = assignment.is_oriented;
    component->is_open |= assignment.weight && assignment.has_boundary;
    out->open_edge_count += patch->open_edge_count;
}

static void group_triangles(const mesh_patches *patches, const patch_assignment *assignments, mesh_components *out) {
    for (uint32_t i = 0; i < patches->count; i++) out->items[assignments[i].group].count += patches->items[i].count;
    for (uint32_t i = 0, first = 0; i < out->count; i++) {
        const uint32_t count = out->items[i].count;
        out->items[i] = (mesh_component){.first = first};
        first += count;
    }
    for (uint32_t i = 0; i < patches->count; i++)
        if (assignments[i].weight) append_patch(patches, i, assignments[i], out);
    for (uint32_t i = 0; i < patches->count; i++)
        if (!assignments[i].weight) append_patch(patches, i, assignments[i], out);
}

static bool collect_components(const mesh_connectivity *graph, const mesh_patches *patches, mesh_components *out) {
    patch_assignment *assignments = allocate_array(patches->count, sizeof *assignments);
    out->triangles = allocate_array(graph->mesh->triangle_count, sizeof *out->triangles);
    out->weights = allocate_array(graph->mesh->triangle_count, sizeof *out->weights);
    const bool succeeded = assignments && out->triangles && out->weights &&
                           assign_patches(graph, patches, assignments) && create_components(patches, assignments, out);
    if (succeeded) group_triangles(patches, assignments, out);
    free(assignments);
    return succeeded;
}

bool find_components(const bake_surface *mesh, mesh_components *out) {
    *out = (mesh_components){};
    mesh_connectivity graph;
    mesh_patches patches = {};
    const bool succeeded = build_connectivity(mesh, &graph) &&
                           (!graph.has_nonmanifold_edges || drop_coincident_patches(&graph)) &&
                           find_patches(&graph, &patches) && collect_components(&graph, &patches, out);
    out->duplicate_count = graph.duplicate_count;
    out->multiplicities = graph.multiplicities;
    graph.multiplicities = nullptr;
    free_patches(&patches);
    free_connectivity(&graph);
    return succeeded;
}

void free_components(mesh_components *components) {
    free(components->items);
    free(components->triangles);
    free(components->weights);
    free(components->multiplicities);
}
