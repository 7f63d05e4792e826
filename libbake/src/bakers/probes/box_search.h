/* Finds the box in which a grid of one spacing reduces the interpolation error most. All in tracer space. */
#pragma once
#include <bake/vec3.h>

#include <stdint.h>

/* A grid extends this many cells beyond its samples, so that there are probes on both sides of their surfaces. */
constexpr float GRID_PADDING = 0.75F;

typedef struct gain_sample {
    float position[3];
    float gain; /* By which the grid reduces the sample's error. */
} gain_sample;

typedef struct grid_candidate {
    bake_box box; /* Without padding. */
    float spacing;
    float net_gain; /* The samples' gain less the cost of the probes. 0 if no box is worth its cost. */
} grid_candidate;

/* `probe_cost` is in the units of the gains. */
grid_candidate search_grid_box(const gain_sample *samples, uint32_t count, float spacing, float probe_cost);
