/* The position, power and emission directions of a light or of a cluster of lights. */
#pragma once
#include <bake/scene.h>

typedef struct light_bounds {
    bake_box box;
    bake_vec3 centroid; /* The power-weighted mean position. */
    float variance;     /* The power-weighted mean squared distance from the centroid. */
    float power;        /* Intensity along the axis, summed over RGB and over the lights. */
    /* All triangle normals or spot directions are within `spread` radians of the unit `axis`. */
    bake_vec3 axis;
    float spread;
    float alignment; /* The length of their power-weighted mean, in [0, 1]. */
    /* Triangles. */
    float plane_offset; /* The centroid is at most this far in front of any triangle. */
    bool is_double_sided;
    /* Punctual lights: at an angle a to its direction, a light's falloff is at most
     * clamp((cos a - cutoff_cosine) * ramp_scale, 0, 1) squared. */
    float cutoff_cosine, ramp_scale;
    float range;
    uint32_t light_index; /* Set by build_light_tree. */
} light_bounds;

light_bounds make_triangle_light_bounds(const bake_mat3 *corners, float radiance, bool is_double_sided);

/* `count` is at least 1, and each power is positive. */
light_bounds merge_light_bounds(const light_bounds *lights, uint32_t count);

/* Transforms the bounds of triangles, except for their power. */
light_bounds transform_light_bounds(const light_bounds *bounds, const bake_instance *transform);
