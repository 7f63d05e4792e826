/* Surface integrals that add over patches, and give the volume that their sum encloses. */
#pragma once
#include "bakers/sdf/patches.h"

/* The integrals of 1, p, n and p . n, for position p and unit normal n. */
typedef struct surface_moments {
    double area, position[3], normal[3], flux;
} surface_moments;

surface_moments compute_patch_moments(const bake_surface *mesh, const mesh_patches *patches, uint32_t index);

/* A negative `weight` reverses the winding of `term`. */
void add_moments(surface_moments *sum, const surface_moments *term, int weight);

/* Returns the volume of the cone from the centroid to the surface, which is positive if the surface faces outward. */
double compute_signed_volume(const surface_moments *moments);

/* Returns the signed volume divided by area^(3/2), which is independent of scale: 0.068 for a cube. */
double compute_relative_volume(const surface_moments *moments);
