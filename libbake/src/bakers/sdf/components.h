/* Splits a triangle soup into connected components, each with consistent winding. */
#pragma once
#include <bake/surface.h>

typedef struct mesh_component {
    uint32_t first, count;   /* The range of mesh_components.triangles that is its surface. */
    uint32_t interior_count; /* The triangles after that range, which are interior faces if it is a solid. */
    bool is_oriented;        /* False if it is two-sided, or has no dominant winding. */
    bool is_open;
} mesh_component;

typedef struct mesh_components {
    uint32_t count, duplicate_count, open_edge_count;
    mesh_component *items;
    uint32_t *triangles; /* Grouped by component. Duplicates and triangles that welding collapsed are omitted. */
    /* For each triangle, its factor in the winding number: negative if its winding opposes its component's, and 0 if it
     * is interior or omitted. */
    int8_t *weights;
    int8_t *multiplicities; /* As in mesh_connectivity. */
} mesh_components;

/* Returns false if allocation fails. Call free_components even then. */
bool find_components(const bake_surface *mesh, mesh_components *out);
void free_components(mesh_components *components);
