/* Conforming longest-edge bisection (Rivara 1984) of selected triangles, as a binary tree for each triangle. */
#pragma once
#include <bake/surface.h>

#include "core/memory.h"

typedef struct bisection_vertex {
    bake_vec3 position, normal; /* Interpolated, so the normal need not have unit length. */
    uint32_t next;              /* The next midpoint of the same edge, with another normal; or 0. */
} bisection_vertex;

/* The edge k runs from corner k to the next one. With corners (from, to, apex) starting at `longest_edge`, the children
 * are (from, midpoint, apex) and (midpoint, to, apex). */
typedef struct bisection_node {
    uint32_t vertices[3], edges[3];
    uint32_t triangle;    /* The surface's triangle that it is a part of. */
    uint32_t first_child; /* 0 for a leaf. */
    uint32_t longest_edge;
    float length; /* Of the longest edge. */
} bisection_node;

/* The first nodes and vertices are the surface's triangles and vertices. */
typedef struct bisection {
    dynamic_array nodes, vertices, edges;
} bisection;

/* Returns false if allocation fails, as the other functions do. Call free_bisection even then. */
bool init_bisection(const bake_surface *surface, bisection *out);
void free_bisection(bisection *tree);

static inline bisection_node *get_bisection_node(const bisection *tree, size_t index) {
    return (bisection_node *)tree->nodes.items + index;
}

static inline bisection_vertex *get_bisection_vertex(const bisection *tree, size_t index) {
    return (bisection_vertex *)tree->vertices.items + index;
}

/* Finds or adds the vertex at the midpoint of edge `k` of a node. */
bool find_midpoint(bisection *tree, uint32_t node_index, uint32_t k, uint32_t *vertex);

/* Splits the given leaves, and as many others as keep the mesh free of cracks. Splits none if that would exceed
 * `max_node_count`. */
bool split_leaves(bisection *tree, const uint32_t *leaves, size_t count, size_t max_node_count);

/* Moves a point, given by a node and its barycentric weights there, to the leaf that contains it. */
void descend_to_leaf(const bisection *tree, uint32_t *node_index, float weights[3]);
