#pragma once
#include <bake/environment.h>

/* Fills a cube of one level as bake_environment_to_cube does. */
bake_status resample_to_cube(const bake_environment *environment, const bake_run *run, bake_texture *cube,
                             bake_error *error);
