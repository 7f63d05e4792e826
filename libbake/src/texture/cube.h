/* Cube map addressing. Face coordinates are in [-1, 1], with u to the right and v down. */
#pragma once
#include <bake/texture.h>
#include <bake/vec3.h>

constexpr int FACE_TOP = 2;
constexpr int FACE_BOTTOM = 3;

/* The directions of u (x), of v (y) and of the face's center (z). */
static inline const bake_mat3 *get_face_axes(uint32_t face) {
    static const bake_mat3 axes[6] = {
        {{0, 0, -1}, {0, -1, 0}, {1, 0, 0}}, {{0, 0, 1}, {0, -1, 0}, {-1, 0, 0}}, {{1, 0, 0}, {0, 0, 1}, {0, 1, 0}},
        {{1, 0, 0}, {0, 0, -1}, {0, -1, 0}}, {{1, 0, 0}, {0, -1, 0}, {0, 0, 1}},  {{-1, 0, 0}, {0, -1, 0}, {0, 0, -1}},
    };
    return &axes[face];
}

/* `position` is in texels from the face's edge, so the center of texel i is at i + 0.5. */
static inline float get_face_coordinate(float position, uint32_t size) {
    return (2 * position - (float)size) / (float)size;
}

/* The result is not normalized. */
static inline bake_vec3 get_face_direction(uint32_t face, float u, float v) {
    return bake_apply(get_face_axes(face), bake_v3(u, v, 1));
}

static inline size_t get_cube_index(uint32_t size, uint32_t face, uint32_t x, uint32_t y) {
    return ((size_t)face * size + y) * size + x;
}

static inline bake_vec3 *get_rgb_texels(const bake_texture *texture) {
    return (bake_vec3 *)texture->texels;
}

/* The direction of a texel's center, on the cube of side 2. */
bake_vec3 get_cube_texel_direction(uint32_t size, size_t index);

/* Returns the index of the texel that contains `direction`. */
size_t find_cube_texel(uint32_t size, bake_vec3 direction);

/* Like get_cube_index, but x or y may be one texel outside the face, on the adjacent face. */
size_t get_seamless_cube_index(uint32_t size, uint32_t face, int32_t x, int32_t y);
