/* RGB cube maps, looked up with the world direction. */
#pragma once
#include <bake/texture.h>
#include <bake/vec3.h>

#define BAKE_CUBE_MAX_SIZE 8192U

/* Returns the unit direction at (u, v) on a face, with u and v in [0, 1] from its top left corner. */
BAKE_API bake_vec3 bake_cube_direction(uint32_t face, float u, float v);

/* The directions of a face's right (x), down (y) and center (z). */
BAKE_API bake_mat3 bake_cube_face_axes(uint32_t face);

/* Copies a square image of the face size into level 0. `axes` are its right, down and center directions, each a signed
 * world axis. */
BAKE_API void bake_cube_set_face(const bake_texture *cube, const bake_mat3 *axes, const bake_vec3 *pixels,
                                 size_t row_stride);

/* Moves the value at direction d to symmetry * d, in every level. `symmetry` must only permute and negate axes. */
BAKE_API bake_status bake_cube_transform(bake_texture *cube, const bake_mat3 *symmetry, bake_error *error);

/* Seamless trilinear filtering, as a GPU does it. `direction` is any non-zero vector; `lod` is clamped. */
BAKE_API bake_vec3 bake_cube_sample(const bake_texture *cube, bake_vec3 direction, float lod);

/* Clamps every value to `limit` and conserves energy by spreading the excess to neighboring texels. Fails with
 * BAKE_ERROR_DATA if a level's mean exceeds the limit, and then leaves the texels undefined. */
BAKE_API bake_status bake_cube_spread_highlights(bake_texture *cube, float limit, bake_error *error);
