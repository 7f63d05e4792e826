/* Cube addressing and lookup. */
#include "texture/cube.h"

#include <bake/cube.h>

#include "math/scalar.h"

/* A position on a face, in texels from its top left corner. */
typedef struct face_point {
    uint32_t face;
    float x, y;
} face_point;

static face_point project_to_face(uint32_t size, bake_vec3 direction) {
    const bake_vec3 magnitude = bake_abs(direction);
    const float major = bake_largest(magnitude), half = (float)size / 2;
    uint32_t face = direction.z < 0 ? 5 : 4;
    if (magnitude.y == major) face = direction.y < 0 ? 3 : 2;
    if (magnitude.x == major) face = direction.x < 0 ? 1 : 0;
    const bake_mat3 *axes = get_face_axes(face);
    return (face_point){face, bake_clampf(bake_dot(direction, axes->x) / major, -1, 1) * half + half,
                        bake_clampf(bake_dot(direction, axes->y) / major, -1, 1) * half + half};
}

bake_vec3 bake_cube_direction(uint32_t face, float u, float v) {
    return bake_normalize(get_face_direction(face, 2 * u - 1, 2 * v - 1));
}

bake_vec3 get_cube_texel_direction(uint32_t size, size_t index) {
    const size_t row = index / size;
    return get_face_direction((uint32_t)(row / size), get_face_coordinate((float)(index % size) + 0.5F, size),
                              get_face_coordinate((float)(row % size) + 0.5F, size));
}

size_t find_cube_texel(uint32_t size, bake_vec3 direction) {
    const face_point point = project_to_face(size, direction);
    return get_cube_index(size, point.face, min_u32((uint32_t)point.x, size - 1), min_u32((uint32_t)point.y, size - 1));
}

size_t get_seamless_cube_index(uint32_t size, uint32_t face, int32_t x, int32_t y) {
    if ((uint32_t)x < size && (uint32_t)y < size) return get_cube_index(size, face, (uint32_t)x, (uint32_t)y);
    /* Only slightly past the edge, so that the coordinate along the edge stays in the same texel. */
    const float limit = 1 + 0.1F / (float)size;
    const float u = bake_clampf(get_face_coordinate((float)x + 0.5F, size), -limit, limit);
    const float v = bake_clampf(get_face_coordinate((float)y + 0.5F, size), -limit, limit);
    return find_cube_texel(size, get_face_direction(face, u, v));
}

static bake_vec3 fetch_texel(const bake_texture *level, uint32_t face, int32_t x, int32_t y) {
    const uint32_t size = level->width;
    const bake_vec3 *texels = get_rgb_texels(level);
    if ((uint32_t)x < size || (uint32_t)y < size) return texels[get_seamless_cube_index(size, face, x, y)];
    /* Only three texels meet at a corner; OpenGL recommends their mean for the missing one. */
    const int32_t inner_x = x < 0 ? 0 : x - 1, inner_y = y < 0 ? 0 : y - 1;
    bake_vec3 sum = texels[get_seamless_cube_index(size, face, inner_x, inner_y)];
    sum = bake_add(sum, texels[get_seamless_cube_index(size, face, x, inner_y)]);
    sum = bake_add(sum, texels[get_seamless_cube_index(size, face, inner_x, y)]);
    return bake_scale(sum, 1.0F / 3);
}

static bake_vec3 sample_level(const bake_texture *cube, uint32_t level_index, bake_vec3 direction) {
    const bake_texture level = bake_texture_level(cube, level_index);
    const face_point point = project_to_face(level.width, direction);
    const float left = floorf(point.x - 0.5F), top = floorf(point.y - 0.5F);
    const float fraction_x = point.x - 0.5F - left, fraction_y = point.y - 0.5F - top;
    bake_vec3 sum = {0, 0, 0};
    for (int32_t tap = 0; tap < 4; tap++) {
        const float weight = (tap % 2 ? fraction_x : 1 - fraction_x) * (tap / 2 ? fraction_y : 1 - fraction_y);
        sum = bake_add_scaled(sum, fetch_texel(&level, point.face, (int32_t)left + tap % 2, (int32_t)top + tap / 2),
                              weight);
    }
    return sum;
}

bake_vec3 bake_cube_sample(const bake_texture *cube, bake_vec3 direction, float lod) {
    const float clamped = bake_clampf(lod, 0, (float)(cube->level_count - 1));
    const uint32_t level = (uint32_t)clamped;
    const float blend = clamped - (float)level;
    const bake_vec3 fine = bake_scale(sample_level(cube, level, direction), 1 - blend);
    return blend > 0 ? bake_add_scaled(fine, sample_level(cube, level + 1, direction), blend) : fine;
}
