/* The axis conventions that a cube's metadata records. */
#pragma once
#include <bake/texture.h>
#include <bake/vec3.h>

#include <cjson/cJSON.h>

/* The direction that an engine looks up in a cube for the world direction (x, y, z). */
typedef enum cube_lookup { LOOKUP_PLAIN, LOOKUP_MINUS_X, LOOKUP_MINUS_Z, LOOKUP_COUNT } cube_lookup;

extern const char *const lookup_names[LOOKUP_COUNT];

bake_mat3 get_lookup_matrix(cube_lookup lookup); /* Its own inverse. */

/* Transforms a cube from the lookup convention in its metadata to the world frame. */
bake_status convert_cube_to_world(const cJSON *metadata, bake_texture *cube, bake_error *error);
