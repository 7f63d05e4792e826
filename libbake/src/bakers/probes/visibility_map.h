/* The maps of the surfaces around each probe. */
#pragma once
#include "bakers/probes/octahedral_map.h"
#include "integrator/traced_scene.h"

constexpr int PLANE_TEXEL_COUNT = BAKE_PLANE_SIDE * BAKE_PLANE_SIDE;
constexpr int DEPTH_TILE_TEXEL_COUNT = BAKE_DEPTH_TILE * BAKE_DEPTH_TILE;

/* What is the same for every probe. */
typedef struct visibility_tables {
    bake_vec3 directions[PLANE_TEXEL_COUNT]; /* One ray for each plane texel, in blocks of 4 x 4. */
    uint8_t tile_rays[BAKE_PLANE_TILE][BAKE_PLANE_TILE];
    bake_vec3 depth_directions[DEPTH_TILE_TEXEL_COUNT];
    tile_taps depth_taps[DEPTH_TILE_TEXEL_COUNT]; /* In the plane map. */
} visibility_tables;

void init_visibility_tables(visibility_tables *tables);

/* Writes the probe's plane map and, in the base grid, its depth map. Its offset must be set. Returns whether
 * the surfaces in range are mostly back faces. */
bool trace_visibility_maps(const traced_scene *scene, const visibility_tables *tables, const bake_probes *probes,
                           uint32_t probe);
