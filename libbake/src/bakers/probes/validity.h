/* Where each probe sits in its cell, and whether it is inside geometry. */
#pragma once
#include <bake/probes.h>

#include "integrator/lights.h"
#include "integrator/traced_scene.h"

typedef struct probe_position {
    bake_vec3 offset; /* From the cell's center. */
    uint32_t is_valid;
} probe_position;

/* Writes one position for each probe of the grids of `probes`, whose textures are not read.  */
bake_status position_probes(const traced_scene *scene, const light_set *lights, const bake_probes *probes,
                            const bake_run *run, probe_position *positions, bake_error *error);
