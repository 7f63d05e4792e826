/* Float textures: images, tables, cubes and volumes. */
#pragma once
#include <bake/base.h>

/* Texels run by level (largest first), face, slice, row (top first), column and channel, with no padding. */
typedef struct bake_texture {
    uint32_t width, height, depth; /* Of level 0; each level halves them, rounding down to at least 1. */
    uint32_t face_count;           /* 1, or 6 for a cube: +X, -X, +Y, -Y, +Z, -Z as OpenGL orients them. */
    uint32_t level_count;
    uint32_t channel_count; /* 1 to 4. */
    float *texels;
} bake_texture;

/* Shapes for bake_texture_create. */
BAKE_API bake_texture bake_image_shape(uint32_t width, uint32_t height, uint32_t channel_count);
BAKE_API bake_texture bake_cube_shape(uint32_t size, uint32_t level_count); /* RGB. */

/* Allocates zeroed texels in the shape of `shape`, whose own texels are ignored. */
BAKE_API bake_status bake_texture_create(bake_texture shape, bake_texture *out, bake_error *error);
BAKE_API void bake_texture_free(bake_texture *texture);

/* Levels in a chain that runs from `size` down to 1. */
BAKE_API uint32_t bake_full_level_count(uint32_t size);

/* One level as a texture of its own, which borrows the texels. */
BAKE_API bake_texture bake_texture_level(const bake_texture *texture, uint32_t level);

/* One face of a texture with one level, likewise. */
BAKE_API bake_texture bake_texture_face(const bake_texture *level, uint32_t face);

/* Over all faces and levels. */
BAKE_API size_t bake_texture_texel_count(const bake_texture *texture);

/* A bilinear lookup in level 0 of a 2D texture, clamped to its edges as a GPU does. Writes every channel. */
BAKE_API void bake_texture_sample(const bake_texture *texture, float u, float v, float *channels);
