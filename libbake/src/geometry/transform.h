/* An instance's transform. */
#pragma once
#include <bake/scene.h>

static inline bake_vec3 transform_point(const bake_instance *instance, bake_vec3 point) {
    return bake_add(bake_apply(&instance->axes, point), instance->origin);
}

static inline bake_mat3 transform_triangle(const bake_instance *instance, const bake_mesh *mesh, uint32_t triangle) {
    const uint32_t *indices = mesh->indices + (size_t)3 * triangle;
    return (bake_mat3){transform_point(instance, mesh->positions[indices[0]]),
                       transform_point(instance, mesh->positions[indices[1]]),
                       transform_point(instance, mesh->positions[indices[2]])};
}

/* Returns a box that contains transform_point of every point in `box`, without a margin: rounding is monotonic. It is
 * infinite if a corner is not finite. */
static inline bake_box transform_box(const bake_instance *instance, bake_box box) {
    bake_box result = bake_box_empty();
    for (int corner = 0; corner < 8; corner++) {
        const bake_vec3 point =
            transform_point(instance, bake_v3(corner & 1 ? box.high.x : box.low.x, corner & 2 ? box.high.y : box.low.y,
                                              corner & 4 ? box.high.z : box.low.z));
        if (!bake_is_finite(point))
            return (bake_box){{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}};
        result = bake_box_with(result, point);
    }
    return result;
}

/* Returns the axes scaled to about unit size, so that their products neither overflow nor underflow. */
static inline bake_mat3 get_normalized_axes(const bake_instance *instance) {
    const bake_mat3 *axes = &instance->axes;
    const float size = bake_largest(bake_max(bake_abs(axes->x), bake_max(bake_abs(axes->y), bake_abs(axes->z))));
    const float inverse = size > 0 ? 1 / size : 0;
    return (bake_mat3){bake_scale(axes->x, inverse), bake_scale(axes->y, inverse), bake_scale(axes->z, inverse)};
}

static inline bool is_mirrored(const bake_instance *instance) {
    const bake_mat3 axes = get_normalized_axes(instance);
    return bake_dot(bake_cross(axes.x, axes.y), axes.z) < 0;
}

/* Returns a positive multiple of the inverse transpose, which transforms normals. */
static inline bake_mat3 get_normal_matrix(const bake_instance *instance) {
    const bake_mat3 axes = get_normalized_axes(instance);
    const float sign = is_mirrored(instance) ? -1 : 1;
    return (bake_mat3){bake_scale(bake_cross(axes.y, axes.z), sign), bake_scale(bake_cross(axes.z, axes.x), sign),
                       bake_scale(bake_cross(axes.x, axes.y), sign)};
}
