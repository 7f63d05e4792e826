/* Splits a mesh into patches: sets of triangles that manifold edges connect, each with consistent winding. */
#pragma once
#include "bakers/sdf/connectivity.h"

typedef struct mesh_patch {
    uint32_t first, count; /* A range of mesh_patches.triangles. */
    uint32_t open_edge_count;
    /* The mean multiplicity of its triangles, rounded. It is 0 if the patch is two-sided or has no dominant winding. */
    int8_t multiplicity;
    bool has_nonmanifold_edges;
} mesh_patch;

typedef struct mesh_patches {
    uint32_t count;
    mesh_patch *items;
    uint32_t *triangles;  /* Grouped by patch. Dropped triangles are omitted. */
    int8_t *orientations; /* For each triangle: 1, -1 if its winding opposes its patch's, or 0 if it is omitted. */
} mesh_patches;

/* Returns false if allocation fails. Call free_patches even then. */
bool find_patches(const mesh_connectivity *graph, mesh_patches *out);
void free_patches(mesh_patches *patches);
