#pragma once
#include "bakers/ibl/radiance_quadtree.h"
#include "microfacet/ndf.h"

/* Fills level 0 of `cube` with the mean radiance under the weight D(h) (n.l). */
bake_status convolve_environment(const radiance_quadtree *tree, const ndf_parameters *ndf, const bake_run *run,
                                 bake_texture *cube, bake_error *error);
