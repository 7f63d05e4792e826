/* Choosing the grids of a volume. */
#pragma once
#include <bake/probes.h>

#include "integrator/traced_scene.h"

typedef struct probe_grids {
    uint32_t count;
    bake_probe_grid grids[BAKE_PROBES_MAX_GRIDS]; /* The base grid, and then finer and finer ones. */
} probe_grids;

static inline bool is_placement_automatic(const bake_probes_options *options) {
    return !(options->grid[0] && options->grid[1] && options->grid[2]) && !(options->spacing > 0);
}

/* Returns the one grid that the options ask for. If they ask for none, it has about 4096 probes. */
bake_status make_uniform_grid(bake_box scene_bounds, const bake_probes_options *options, bake_probe_grid *out,
                              bake_error *error);

/* Fits grids to the scene. `bounds` is that of make_uniform_grid, and the focus of the scene's tracer. */
bake_status place_grids(const traced_scene *scene, bake_box bounds, const bake_probes_options *options,
                        const bake_run *run, probe_grids *out, bake_error *error);
