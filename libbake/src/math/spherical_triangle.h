/* Uniform sampling of the solid angle that a triangle subtends (Arvo 1995). */
#pragma once
#include "math/sampling.h"

/* `corners` holds the unit directions to the vertices. The absolute error is about 1e-6. */
float compute_solid_angle(const bake_mat3 *corners);

/* Returns a unit direction, with pdf 1 / solid_angle. */
bake_vec3 sample_spherical_triangle(const bake_mat3 *corners, float solid_angle, sample_point point);
