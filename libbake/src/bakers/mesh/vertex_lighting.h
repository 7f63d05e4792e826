/* The first step of every per-vertex bake. */
#pragma once
#include <bake/surface.h>

#include "bakers/mesh/point_lighting.h"
#include "integrator/convergence.h"

typedef struct vertex_lighting_options {
    point_lighting_options lights;
    sample_budget budget; /* Its min_round_size is not used. */
    uint32_t seed;
} vertex_lighting_options;

/* Sets `*vertex_rays` to the ray at which each vertex is sampled, and `*constant_light` to the light of punctual lights
 * and emissive surfaces at the shard's vertices, or to nullptr if there are none. The caller frees both even on
 * failure. */
bake_status compute_vertex_lighting(const path_integrator *integrator, const bake_surface *surface,
                                    const vertex_lighting_options *options, const bake_run *run, ray **vertex_rays,
                                    bake_vec3 **constant_light, bake_error *error);
