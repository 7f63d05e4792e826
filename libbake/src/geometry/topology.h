/* Mesh connectivity. Corner c is vertex c % 3 of triangle c / 3, and its edge runs to the next corner. */
#pragma once
#include <stdint.h>

static inline uint32_t get_next_corner(uint32_t corner) {
    return corner % 3 == 2 ? corner - 2 : corner + 1;
}

static inline uint32_t get_previous_corner(uint32_t corner) {
    return corner % 3 == 0 ? corner + 2 : corner - 1;
}

/* The corners at vertex v are corners[i] for i in [starts[v], starts[v + 1]), in ascending order. */
typedef struct vertex_adjacency {
    uint32_t *starts, *corners;
} vertex_adjacency;

/* Returns false if allocation fails. Call free_vertex_adjacency even then. */
bool build_vertex_adjacency(const uint32_t *indices, uint32_t corner_count, uint32_t vertex_count,
                            vertex_adjacency *out);
void free_vertex_adjacency(vertex_adjacency *adjacency);

/* Union-find, with each set represented by its lowest member. Initialize parents[i] = i. */
static inline uint32_t find_set(uint32_t *parents, uint32_t member) {
    while (parents[member] != member) member = parents[member] = parents[parents[member]];
    return member;
}

static inline void join_sets(uint32_t *parents, uint32_t a, uint32_t b) {
    const uint32_t first = find_set(parents, a), second = find_set(parents, b);
    parents[first < second ? second : first] = first < second ? first : second;
}
