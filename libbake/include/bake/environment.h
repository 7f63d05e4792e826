/* Environment maps: radiance from infinitely far away. */
#pragma once
#include <bake/texture.h>
#include <bake/vec3.h>

/* A lat-long image of any size: top row +Y, center column +X, u = 0.75 is +Z. A pixel is constant over its solid angle,
 * so a single pixel is a uniform environment. */
typedef struct bake_environment {
    bake_texture image; /* RGB radiance, finite and not negative: see bake_image_repair. */
    float rotation;     /* Rotation about +Y in radians, as bake_turn_about_y defines it. */
    bake_texture cube;  /* Optional: the source cube of `image`, so that unfiltered cubes are resampled only once. */
} bake_environment;

BAKE_API void bake_environment_free(bake_environment *environment);

/* The world direction of a pixel's center. */
BAKE_API bake_vec3 bake_environment_direction(const bake_environment *environment, uint32_t x, uint32_t y);

/* A cube with one level, each texel the mean radiance over its solid angle. */
BAKE_API bake_status bake_environment_to_cube(const bake_environment *environment, uint32_t size, const bake_run *run,
                                              bake_texture *out, bake_error *error);

/* The reverse, from level 0 of a cube. `height` is at least the cube's size; the width is twice that. */
BAKE_API bake_status bake_environment_from_cube(const bake_texture *cube, uint32_t height, const bake_run *run,
                                                bake_environment *out, bake_error *error);

/* Takes ownership of `*cube`, zeroing it even on failure, and adds a lat-long image of sufficient resolution. */
BAKE_API bake_status bake_environment_adopt_cube(bake_texture *cube, const bake_run *run, bake_environment *out,
                                                 bake_error *error);

/* From an RGB angular probe: a disc seen from inside, with -Z at its center, +X to the right and +Z on its edge. */
BAKE_API bake_status bake_environment_from_angular(const bake_texture *probe, const bake_run *run,
                                                   bake_environment *out, bake_error *error);

/* Swaps +Z and -Z in the images, which flips the lat-long one from left to right. */
BAKE_API bake_status bake_environment_mirror(bake_environment *environment, bake_error *error);

/* Multiplies an RGB texture by `gain`, then scales down each pixel whose maximum channel exceeds `limit`, preserving
 * its hue. */
BAKE_API void bake_image_expose(bake_texture *image, float gain, float limit);

/* Pixels with at least one channel of each kind. */
typedef struct bake_repairs {
    size_t nan_count, infinite_count, negative_count;
} bake_repairs;

/* In level 0 of an RGB image or cube, NaN becomes the mean of its finite neighbors, Inf their maximum, and negative
 * values 0. Larger regions are filled from their boundary inward. */
BAKE_API bake_status bake_image_repair(bake_texture *image, const bake_run *run, bake_repairs *repairs,
                                       bake_error *error);
