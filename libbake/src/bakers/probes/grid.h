/* Addressing the grids of a volume, and their cells. */
#pragma once
#include <bake/probes.h>

constexpr int MAX_COEFFICIENTS = 9;

typedef struct probe_grid {
    uint32_t size[3], count;
    uint32_t first; /* The index of its first probe in the volume. */
    bake_box bounds;
    bake_vec3 cell_size;
} probe_grid;

typedef struct probe_cell {
    uint32_t coordinates[3];
} probe_cell;

static inline float get_min_component(bake_vec3 vector) {
    return bake_minf(vector.x, bake_minf(vector.y, vector.z));
}

static inline float get_component(bake_vec3 vector, uint32_t axis) {
    return axis == 0 ? vector.x : axis == 1 ? vector.y : vector.z;
}

static inline bake_vec3 divide_components(bake_vec3 a, bake_vec3 b) {
    return bake_v3(a.x / b.x, a.y / b.y, a.z / b.z);
}

static inline probe_grid make_probe_grid(const uint32_t size[3], bake_box bounds, uint32_t first) {
    return (probe_grid){
        {size[0], size[1], size[2]},
        size[0] * size[1] * size[2],
        first,
        bounds,
        divide_components(bake_sub(bounds.high, bounds.low), bake_v3((float)size[0], (float)size[1], (float)size[2]))};
}

/* For a volume from a file: whether every grid has cells and an extent, and the counts are within their limits. */
static inline bool has_valid_grids(const bake_probes *probes) {
    if (probes->nested_count >= BAKE_PROBES_MAX_GRIDS) return false;
    double total_count = 0;
    for (uint32_t i = 0; i <= probes->nested_count; i++) {
        const uint32_t *size = i ? probes->nested[i - 1].grid : probes->grid;
        const bake_box bounds = i ? probes->nested[i - 1].bounds : probes->bounds;
        const bake_vec3 extents = bake_sub(bounds.high, bounds.low);
        const double count = (double)size[0] * size[1] * size[2];
        if (count == 0 || !bake_is_finite(extents) || get_min_component(extents) <= 0) return false;
        total_count += count;
    }
    return total_count <= BAKE_PROBES_MAX_COUNT;
}

/* Returns the grid that holds `probe`. */
static inline probe_grid find_probe_grid(const bake_probes *probes, uint32_t probe) {
    const uint32_t *size = probes->grid;
    const bake_box *bounds = &probes->bounds;
    uint32_t first = 0;
    for (uint32_t i = 0; i < probes->nested_count && probe - first >= size[0] * size[1] * size[2]; i++) {
        first += size[0] * size[1] * size[2];
        size = probes->nested[i].grid;
        bounds = &probes->nested[i].bounds;
    }
    return make_probe_grid(size, *bounds, first);
}

static inline probe_cell get_probe_cell(const probe_grid *grid, uint32_t probe) {
    const uint32_t index = probe - grid->first;
    return (probe_cell){
        {index % grid->size[0], index / grid->size[0] % grid->size[1], index / grid->size[0] / grid->size[1]}};
}

static inline uint32_t get_probe_index(const probe_grid *grid, probe_cell cell) {
    return grid->first + (cell.coordinates[2] * grid->size[1] + cell.coordinates[1]) * grid->size[0] +
           cell.coordinates[0];
}

static inline bake_vec3 get_cell_center(const probe_grid *grid, probe_cell cell) {
    const uint32_t *c = cell.coordinates;
    return bake_add(grid->bounds.low,
                    bake_mul(bake_v3((float)c[0] + 0.5F, (float)c[1] + 0.5F, (float)c[2] + 0.5F), grid->cell_size));
}

/* Returns the neighbor in `direction` (-X, +X, -Y, +Y, -Z, +Z), or `probe` itself at the grid's boundary. */
static inline uint32_t get_neighbor(const probe_grid *grid, uint32_t probe, uint32_t direction) {
    const uint32_t axis = direction / 2, stride = axis == 0   ? 1
                                                  : axis == 1 ? grid->size[0]
                                                              : grid->size[0] * grid->size[1];
    const uint32_t coordinate = (probe - grid->first) / stride % grid->size[axis];
    if (direction % 2) return coordinate + 1 < grid->size[axis] ? probe + stride : probe;
    return coordinate > 0 ? probe - stride : probe;
}

/* The direction toward the probe's dominant light, and then its irradiance. */
static inline bake_vec3 *get_dominant_light(const bake_probes *probes, uint32_t probe) {
    return (bake_vec3 *)probes->dominant_lights.texels + (size_t)2 * probe;
}
