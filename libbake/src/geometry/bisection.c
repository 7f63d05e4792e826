/* Edges are identified by the positions of their ends, so the triangles on both sides agree even across seams and
 * objects. A leaf with any split edge splits its longest edge, until no such leaf remains. */
#include "geometry/bisection.h"

#include "geometry/topology.h"
#include "geometry/weld.h"

typedef struct bisection_edge {
    uint32_t first_half; /* The half at the lower end, followed by the other; 0 until they are needed. */
    uint32_t first_midpoint;
    bool is_split;
} bisection_edge;

static bisection_edge *get_edge(const bisection *tree, size_t index) {
    return (bisection_edge *)tree->edges.items + index;
}

static bool is_lower(bake_vec3 a, bake_vec3 b) {
    if (a.x != b.x) return a.x < b.x;
    return a.y != b.y ? a.y < b.y : a.z < b.z;
}

static bake_vec3 get_corner_position(const bisection *tree, const bisection_node *node, uint32_t k) {
    return get_bisection_vertex(tree, node->vertices[k % 3])->position;
}

static bool append_node(bisection *tree, bisection_node node) {
    for (uint32_t k = 0; k < 3; k++) {
        const bake_vec3 edge = bake_sub(get_corner_position(tree, &node, k), get_corner_position(tree, &node, k + 1));
        const float length = bake_dot(edge, bake_normalize(edge)); /* Its square could overflow. */
        if (length > node.length) node.longest_edge = k;
        node.length = bake_maxf(node.length, length);
    }
    return append_item(&tree->nodes, &node, sizeof node);
}

static bool append_edges(bisection *tree, size_t count) {
    if (!reserve_items(&tree->edges, count, sizeof(bisection_edge))) return false;
    for (size_t i = 0; i < count; i++) *get_edge(tree, tree->edges.count++) = (bisection_edge){};
    return true;
}

bool init_bisection(const bake_surface *surface, bisection *out) {
    *out = (bisection){};
    const uint32_t corner_count = 3 * surface->triangle_count, *indices = surface->indices;
    bake_vec3(*ends)[2] = allocate_array(corner_count, sizeof *ends);
    uint32_t *edges = allocate_array(corner_count, sizeof *edges), edge_count;
    bool succeeded = ends && edges && reserve_items(&out->vertices, surface->vertex_count, sizeof(bisection_vertex));
    for (uint32_t i = 0; succeeded && i < corner_count; i++) {
        const bake_vec3 a = surface->positions[indices[i]], b = surface->positions[indices[get_next_corner(i)]];
        ends[i][is_lower(b, a)] = a;
        ends[i][!is_lower(b, a)] = b;
        *get_bisection_vertex(out, indices[i]) = (bisection_vertex){a, surface->normals[indices[i]], 0};
    }
    out->vertices.count = surface->vertex_count;
    succeeded =
        succeeded && weld_records(&ends[0]->x, 6, corner_count, edges, &edge_count) && append_edges(out, edge_count);
    for (uint32_t i = 0; succeeded && i < corner_count; i += 3)
        succeeded = append_node(out, (bisection_node){{surface->twins[indices[i]], surface->twins[indices[i + 1]],
                                                       surface->twins[indices[i + 2]]},
                                                      {edges[i], edges[i + 1], edges[i + 2]},
                                                      .triangle = i / 3});
    free(ends);
    free(edges);
    return succeeded;
}

void free_bisection(bisection *tree) {
    free(tree->nodes.items);
    free(tree->vertices.items);
    free(tree->edges.items);
}

static bake_vec3 compute_mean(bake_vec3 a, bake_vec3 b) {
    return bake_add_scaled(bake_scale(a, 0.5F), b, 0.5F);
}

bool find_midpoint(bisection *tree, uint32_t node_index, uint32_t k, uint32_t *vertex) {
    const bisection_node *node = get_bisection_node(tree, node_index);
    const bisection_vertex *a = get_bisection_vertex(tree, node->vertices[k]),
                           *b = get_bisection_vertex(tree, node->vertices[(k + 1) % 3]);
    bisection_edge *edge = get_edge(tree, node->edges[k]);
    const bisection_vertex midpoint = {compute_mean(a->position, b->position), compute_mean(a->normal, b->normal),
                                       edge->first_midpoint};
    for (*vertex = edge->first_midpoint; *vertex; *vertex = get_bisection_vertex(tree, *vertex)->next)
        if (bake_largest(bake_abs(bake_sub(get_bisection_vertex(tree, *vertex)->normal, midpoint.normal))) == 0)
            return true;
    *vertex = edge->first_midpoint = (uint32_t)tree->vertices.count;
    return append_item(&tree->vertices, &midpoint, sizeof midpoint);
}

static bool split_node(bisection *tree, uint32_t index) {
    const bisection_node node = *get_bisection_node(tree, index);
    const uint32_t from = node.longest_edge, to = (from + 1) % 3, apex = (from + 2) % 3,
                   interior_edge = (uint32_t)tree->edges.count;
    const bool has_halves = get_edge(tree, node.edges[from])->first_half != 0;
    uint32_t midpoint;
    if (!find_midpoint(tree, index, from, &midpoint) || !append_edges(tree, has_halves ? 1 : 3)) return false;
    bisection_edge *edge = get_edge(tree, node.edges[from]);
    if (!has_halves) edge->first_half = interior_edge + 1;
    edge->is_split = true;
    const bool is_ascending = is_lower(get_corner_position(tree, &node, from), get_corner_position(tree, &node, to));
    get_bisection_node(tree, index)->first_child = (uint32_t)tree->nodes.count;
    return append_node(tree, (bisection_node){{node.vertices[from], midpoint, node.vertices[apex]},
                                              {edge->first_half + !is_ascending, interior_edge, node.edges[apex]},
                                              .triangle = node.triangle}) &&
           append_node(tree, (bisection_node){{midpoint, node.vertices[to], node.vertices[apex]},
                                              {edge->first_half + is_ascending, node.edges[to], interior_edge},
                                              .triangle = node.triangle});
}

static bool is_nonconforming(const bisection *tree, const bisection_node *node) {
    return !node->first_child && (get_edge(tree, node->edges[0])->is_split ||
                                  get_edge(tree, node->edges[1])->is_split || get_edge(tree, node->edges[2])->is_split);
}

/* Restores the tree that had `node_count` nodes and `vertex_count` vertices. Edges that were added remain, unused. */
static void undo_splits(bisection *tree, size_t node_count, size_t vertex_count) {
    for (size_t i = 0; i < tree->nodes.count; i++) {
        bisection_node *node = get_bisection_node(tree, i);
        if (node->first_child < node_count) continue;
        bisection_edge *edge = get_edge(tree, node->edges[node->longest_edge]);
        while (edge->first_midpoint >= vertex_count)
            edge->first_midpoint = get_bisection_vertex(tree, edge->first_midpoint)->next;
        edge->is_split = false;
        node->first_child = 0;
    }
    tree->nodes.count = node_count;
    tree->vertices.count = vertex_count;
}

bool split_leaves(bisection *tree, const uint32_t *leaves, size_t count, size_t max_node_count) {
    const size_t node_count = tree->nodes.count, vertex_count = tree->vertices.count;
    for (size_t i = 0; i < count; i++)
        if (!split_node(tree, leaves[i])) return false;
    for (size_t previous_count = 0; previous_count != tree->nodes.count;) {
        previous_count = tree->nodes.count;
        for (uint32_t i = 0; i < tree->nodes.count && tree->nodes.count <= max_node_count; i++)
            if (is_nonconforming(tree, get_bisection_node(tree, i)) && !split_node(tree, i)) return false;
    }
    if (tree->nodes.count > max_node_count) undo_splits(tree, node_count, vertex_count);
    return true;
}

void descend_to_leaf(const bisection *tree, uint32_t *node_index, float weights[3]) {
    for (const bisection_node *node; (node = get_bisection_node(tree, *node_index))->first_child;) {
        const float from = weights[node->longest_edge], to = weights[(node->longest_edge + 1) % 3],
                    apex = weights[(node->longest_edge + 2) % 3];
        *node_index = node->first_child + (to > from);
        weights[0] = to > from ? 2 * from : from - to;
        weights[1] = to > from ? to - from : 2 * to;
        weights[2] = apex;
    }
}
