/* The mean of an emissive texture over a triangle, from a summed-area table. */
#pragma once
#include "integrator/material.h"

typedef struct emission_table {
    const bake_bitmap *bitmap;
    uint32_t cell_size_log2, column_count; /* A cell is a square of texels. */
    uint64_t *sums; /* Of linear RGB, in fixed point so that a black region is exactly 0. Row and column 0 are 0. */
} emission_table;

/* Returns false if allocation fails. Release out->sums with free(). */
bool build_emission_table(const bake_bitmap *bitmap, const srgb_table *srgb, emission_table *out);

/* Returns about the mean of the mesh's emissive map over the triangle and over RGB. It is positive if any point of the
 * triangle samples a texel that is not black. */
float estimate_mean_emission(const emission_table *table, const bake_mesh *mesh, uint32_t triangle);
