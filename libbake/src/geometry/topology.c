#include "geometry/topology.h"

#include "core/memory.h"

#include <stdlib.h>

bool build_vertex_adjacency(const uint32_t *indices, uint32_t corner_count, uint32_t vertex_count,
                            vertex_adjacency *out) {
    out->starts = allocate_array((size_t)vertex_count + 2, sizeof(uint32_t));
    out->corners = allocate_array(corner_count, sizeof(uint32_t));
    if (!out->starts || !out->corners) return false;
    /* A counting sort, offset so that filling leaves the starts in place. */
    for (uint32_t corner = 0; corner < corner_count; corner++) out->starts[indices[corner] + 2]++;
    for (uint32_t vertex = 0; vertex < vertex_count; vertex++) out->starts[vertex + 2] += out->starts[vertex + 1];
    for (uint32_t corner = 0; corner < corner_count; corner++)
        out->corners[out->starts[indices[corner] + 1]++] = corner;
    return true;
}

void free_vertex_adjacency(vertex_adjacency *adjacency) {
    free(adjacency->starts);
    free(adjacency->corners);
}
