/* Welds a triangle soup, drops duplicate triangles and finds each triangle's neighbors. */
#pragma once
#include <bake/surface.h>

#include "geometry/topology.h"

/* Values of mesh_connectivity.opposites for an edge with one triangle, and with three or more. */
constexpr uint32_t OPEN_EDGE = UINT32_MAX;
constexpr uint32_t NONMANIFOLD_EDGE = UINT32_MAX - 1;

/* The position IDs at the far ends of a corner's two edges. */
typedef struct adjacent_vertices {
    uint32_t next, previous;
} adjacent_vertices;

typedef struct mesh_connectivity {
    const bake_surface *mesh;
    uint32_t position_count, duplicate_count;
    uint32_t *position_ids; /* For each corner. */
    uint32_t *opposites;    /* For each corner, the corner of the only other triangle on its edge. */
    bool *is_dropped;       /* For each triangle: whether it is a duplicate, or welding collapsed it. */
    /* For each remaining triangle, its copies of equal winding, itself included, minus those of opposite winding. */
    int8_t *multiplicities;
    bool has_nonmanifold_edges;
    vertex_adjacency adjacency;
    adjacent_vertices *adjacent; /* In the order of adjacency.corners, so that a fan is contiguous in memory. */
} mesh_connectivity;

/* Returns false if allocation fails. Call free_connectivity even then. */
bool build_connectivity(const bake_surface *mesh, mesh_connectivity *out);

/* Recomputes `opposites`, as is necessary after a change to `is_dropped`. */
void link_edges(mesh_connectivity *graph);

/* Adds `count` to the multiplicity of `triangle`, with saturation. */
void add_multiplicity(const mesh_connectivity *graph, uint32_t triangle, int count);
void free_connectivity(mesh_connectivity *graph);

static inline bake_vec3 get_corner_position(const bake_surface *mesh, size_t corner) {
    return mesh->positions[mesh->indices[corner]];
}
