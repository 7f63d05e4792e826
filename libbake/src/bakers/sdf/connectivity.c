#include "bakers/sdf/connectivity.h"

#include "core/memory.h"
#include "geometry/weld.h"

#include <stdlib.h>
#include <string.h>

constexpr float WELD_CELL =
    4e-5F; /* As a fraction of the mesh's extent. Points closer than a quarter of this are always welded. */
constexpr int SMALL_VALENCE = 16;

/* Two nearby points are separated by a cell boundary in at most three of four diagonally shifted grids. */
static bool join_near_points(const bake_vec3 *points, uint32_t count, bake_box box, uint32_t *sets) {
    bake_vec3 *cells = allocate_array(count, sizeof *cells);
    uint32_t *ids = allocate_array(count, sizeof *ids), *first_indices = allocate_array(count, sizeof *first_indices),
             cell_count;
    const float scale = 1 / (WELD_CELL * bake_box_extent(box));
    bool succeeded = cells && ids && first_indices;
    for (uint32_t i = 0; i < count; i++) sets[i] = i;
    for (int shift = 0; shift < 4 && succeeded; shift++) {
        for (uint32_t i = 0; i < count; i++) {
            const float offset = (float)shift / 4;
            const bake_vec3 p = bake_add_scaled(bake_v3(offset, offset, offset), bake_sub(points[i], box.low), scale);
            cells[i] = bake_v3((float)(int32_t)p.x, (float)(int32_t)p.y, (float)(int32_t)p.z);
        }
        succeeded = weld_records(&cells->x, 3, count, ids, &cell_count);
        for (uint32_t i = 0, distinct_count = 0; i < count && succeeded; i++)
            if (ids[i] == distinct_count)
                first_indices[distinct_count++] = i;
            else
                join_sets(sets, i, first_indices[ids[i]]);
    }
    free(cells);
    free(ids);
    free(first_indices);
    return succeeded;
}

static bool weld_corners(mesh_connectivity *graph) {
    const bake_surface *mesh = graph->mesh;
    const uint32_t corner_count = 3 * mesh->triangle_count;
    uint32_t *ids = allocate_array(mesh->vertex_count, sizeof *ids);
    bool succeeded = ids && weld_records(&mesh->positions->x, 3, mesh->vertex_count, ids, &graph->position_count);
    bake_vec3 *points = allocate_array(graph->position_count, sizeof *points);
    uint32_t *sets = allocate_array(graph->position_count, sizeof *sets);
    succeeded = succeeded && points && sets;
    for (uint32_t i = 0; i < mesh->vertex_count && succeeded; i++) points[ids[i]] = mesh->positions[i];
    succeeded = succeeded && join_near_points(points, graph->position_count,
                                              bake_surface_bounds(&(bake_surface){.vertex_count = graph->position_count,
                                                                                  .positions = points}),
                                              sets);
    for (uint32_t corner = 0; corner < corner_count && succeeded; corner++)
        graph->position_ids[corner] = find_set(sets, ids[mesh->indices[corner]]);
    free(ids);
    free(points);
    free(sets);
    return succeeded &&
           build_vertex_adjacency(graph->position_ids, corner_count, graph->position_count, &graph->adjacency);
}

static uint32_t get_valence(const mesh_connectivity *graph, uint32_t position_id) {
    return graph->adjacency.starts[position_id + 1] - graph->adjacency.starts[position_id];
}

/* Searches pivot on the vertex of lower valence, which avoids quadratic time in large fans. */
static bool is_better_pivot(const mesh_connectivity *graph, uint32_t position_id, uint32_t current) {
    return get_valence(graph, current) > SMALL_VALENCE && get_valence(graph, position_id) < get_valence(graph, current);
}

void add_multiplicity(const mesh_connectivity *graph, uint32_t triangle, int count) {
    const int sum = graph->multiplicities[triangle] + count;
    if (abs(sum) <= INT8_MAX) graph->multiplicities[triangle] = (int8_t)sum;
}

/* Drops a collapsed or duplicate triangle. Duplicates are searched only from a corner with no better pivot. */
static void drop_if_duplicate(mesh_connectivity *graph, uint32_t pivot, uint32_t entry) {
    const adjacent_vertices ends = graph->adjacent[entry];
    const bool is_collapsed = ends.next == pivot || ends.previous == pivot || ends.next == ends.previous;
    if (!is_collapsed && (is_better_pivot(graph, ends.next, pivot) || is_better_pivot(graph, ends.previous, pivot)))
        return;
    bool *is_dropped = &graph->is_dropped[graph->adjacency.corners[entry] / 3];
    *is_dropped |= is_collapsed;
    for (uint32_t i = graph->adjacency.starts[pivot]; i < entry && !*is_dropped; i++) {
        const adjacent_vertices other = graph->adjacent[i];
        const bool is_equal = ((other.next ^ ends.next) | (other.previous ^ ends.previous)) == 0,
                   is_reversed = ((other.next ^ ends.previous) | (other.previous ^ ends.next)) == 0;
        if (!(is_equal | is_reversed)) continue;
        add_multiplicity(graph, graph->adjacency.corners[i] / 3, is_equal ? 1 : -1);
        graph->duplicate_count++;
        *is_dropped = true;
    }
}

static void link_edge(mesh_connectivity *graph, uint32_t start, uint32_t entry) {
    const uint32_t corner = graph->adjacency.corners[entry], end = graph->adjacent[entry].next;
    const uint32_t pivot = is_better_pivot(graph, end, start) ? end : start, far_end = pivot == end ? start : end;
    uint32_t use_count = 0, found = OPEN_EDGE;
    for (uint32_t i = graph->adjacency.starts[pivot]; i < graph->adjacency.starts[pivot + 1]; i++) {
        const bool starts_at_pivot = graph->adjacent[i].next == far_end;
        const uint32_t other =
            starts_at_pivot ? graph->adjacency.corners[i] : get_previous_corner(graph->adjacency.corners[i]);
        const bool is_use = (starts_at_pivot | (graph->adjacent[i].previous == far_end)) & (other != corner) &
                            !graph->is_dropped[other / 3];
        found = is_use ? other : found;
        use_count += is_use;
    }
    graph->opposites[corner] = use_count > 1 ? NONMANIFOLD_EDGE : found;
    graph->has_nonmanifold_edges |= use_count > 1;
}

void link_edges(mesh_connectivity *graph) {
    const vertex_adjacency *adjacency = &graph->adjacency;
    graph->has_nonmanifold_edges = false;
    for (uint32_t position_id = 0; position_id < graph->position_count; position_id++)
        for (uint32_t i = adjacency->starts[position_id]; i < adjacency->starts[position_id + 1]; i++)
            if (!graph->is_dropped[adjacency->corners[i] / 3]) link_edge(graph, position_id, i);
}

bool build_connectivity(const bake_surface *mesh, mesh_connectivity *out) {
    const size_t count = mesh->triangle_count;
    *out = (mesh_connectivity){.mesh = mesh,
                               .position_ids = allocate_array(3 * count, sizeof(uint32_t)),
                               .opposites = allocate_array(3 * count, sizeof(uint32_t)),
                               .is_dropped = allocate_array(count, sizeof(bool)),
                               .multiplicities = allocate_array(count, sizeof(int8_t)),
                               .adjacent = allocate_array(3 * count, sizeof(adjacent_vertices))};
    if (!out->position_ids || !out->opposites || !out->is_dropped || !out->multiplicities || !out->adjacent ||
        !weld_corners(out))
        return false;
    memset(out->multiplicities, 1, count);
    const vertex_adjacency *adjacency = &out->adjacency;
    for (size_t i = 0; i < 3 * count; i++)
        out->adjacent[i] = (adjacent_vertices){out->position_ids[get_next_corner(adjacency->corners[i])],
                                               out->position_ids[get_previous_corner(adjacency->corners[i])]};
    for (uint32_t position_id = 0; position_id < out->position_count; position_id++)
        for (uint32_t i = adjacency->starts[position_id]; i < adjacency->starts[position_id + 1]; i++)
            drop_if_duplicate(out, position_id, i);
    link_edges(out);
    return true;
}

void free_connectivity(mesh_connectivity *graph) {
    free(graph->position_ids);
    free(graph->opposites);
    free(graph->is_dropped);
    free(graph->multiplicities);
    free(graph->adjacent);
    free_vertex_adjacency(&graph->adjacency);
}
