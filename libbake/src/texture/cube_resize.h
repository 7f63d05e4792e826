/* Cube to cube resampling. */
#pragma once
#include <bake/texture.h>

/* Fills level 0 of `target` with the area-weighted mean of level 0 of `source`. */
bake_status resize_cube(const bake_texture *source, const bake_run *run, bake_texture *target, bake_error *error);
