/* Points, directions and linear Rec. 709 colors. Space is right-handed with +Y up. */
#pragma once
#include <math.h>
#include <stdbool.h>

typedef struct bake_vec3 {
    float x, y, z;
} bake_vec3;

static inline bake_vec3 bake_v3(float x, float y, float z) {
    const bake_vec3 v = {x, y, z};
    return v;
}

static inline bake_vec3 bake_add(bake_vec3 a, bake_vec3 b) {
    return bake_v3(a.x + b.x, a.y + b.y, a.z + b.z);
}

static inline bake_vec3 bake_sub(bake_vec3 a, bake_vec3 b) {
    return bake_v3(a.x - b.x, a.y - b.y, a.z - b.z);
}

static inline bake_vec3 bake_mul(bake_vec3 a, bake_vec3 b) {
    return bake_v3(a.x * b.x, a.y * b.y, a.z * b.z);
}

static inline bake_vec3 bake_scale(bake_vec3 a, float s) {
    return bake_v3(a.x * s, a.y * s, a.z * s);
}

static inline bake_vec3 bake_add_scaled(bake_vec3 a, bake_vec3 b, float s) {
    return bake_add(a, bake_scale(b, s));
}

/* These compile to one instruction, whereas fminf and fmaxf are calls because of their NaN rules. */
static inline float bake_minf(float a, float b) {
    return a < b ? a : b;
}

static inline float bake_maxf(float a, float b) {
    return a > b ? a : b;
}

/* NaN becomes `low`. */
static inline float bake_clampf(float value, float low, float high) {
    return bake_minf(bake_maxf(value, low), high);
}

static inline bake_vec3 bake_min(bake_vec3 a, bake_vec3 b) {
    return bake_v3(bake_minf(a.x, b.x), bake_minf(a.y, b.y), bake_minf(a.z, b.z));
}

static inline bake_vec3 bake_max(bake_vec3 a, bake_vec3 b) {
    return bake_v3(bake_maxf(a.x, b.x), bake_maxf(a.y, b.y), bake_maxf(a.z, b.z));
}

static inline bake_vec3 bake_abs(bake_vec3 a) {
    return bake_v3(fabsf(a.x), fabsf(a.y), fabsf(a.z));
}

static inline float bake_largest(bake_vec3 a) {
    return bake_maxf(a.x, bake_maxf(a.y, a.z));
}

static inline float bake_sum(bake_vec3 a) {
    return a.x + a.y + a.z;
}

static inline float bake_dot(bake_vec3 a, bake_vec3 b) {
    return bake_sum(bake_mul(a, b));
}

static inline bake_vec3 bake_cross(bake_vec3 a, bake_vec3 b) {
    return bake_v3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

static inline float bake_length(bake_vec3 a) {
    return sqrtf(bake_dot(a, a));
}

static inline bool bake_is_finite(bake_vec3 a) {
    return isfinite(a.x) && isfinite(a.y) && isfinite(a.z);
}

/* Works at any magnitude, through doubles. A zero or non-finite vector gives zero. */
static inline bake_vec3 bake_normalize(bake_vec3 a) {
    const double x = a.x, y = a.y, z = a.z, squared = x * x + y * y + z * z;
    if (!(squared > 0 && isfinite(squared))) return bake_v3(0, 0, 0);
    const double inverse = 1 / sqrt(squared);
    return bake_v3((float)(x * inverse), (float)(y * inverse), (float)(z * inverse));
}

/* A linear map, given by the images of the three axes. */
typedef struct bake_mat3 {
    bake_vec3 x, y, z;
} bake_mat3;

static inline bake_vec3 bake_apply(const bake_mat3 *m, bake_vec3 v) {
    return bake_add_scaled(bake_add_scaled(bake_scale(m->x, v.x), m->y, v.y), m->z, v.z);
}

/* The inverse of bake_apply where the axes are orthonormal. */
static inline bake_vec3 bake_apply_transposed(const bake_mat3 *m, bake_vec3 v) {
    return bake_v3(bake_dot(m->x, v), bake_dot(m->y, v), bake_dot(m->z, v));
}

/* Rotates counter-clockwise as seen from above: 90 degrees takes +X to -Z. */
static inline bake_mat3 bake_turn_about_y(float radians) {
    const bake_mat3 m = {{cosf(radians), 0, -sinf(radians)}, {0, 1, 0}, {sinf(radians), 0, cosf(radians)}};
    return m;
}

typedef struct bake_box {
    bake_vec3 low, high;
} bake_box;

static inline bake_box bake_box_empty(void) {
    const bake_box box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    return box;
}

static inline bake_box bake_box_with(bake_box box, bake_vec3 point) {
    const bake_box grown = {bake_min(box.low, point), bake_max(box.high, point)};
    return grown;
}

static inline bake_box bake_box_union(bake_box a, bake_box b) {
    const bake_box both = {bake_min(a.low, b.low), bake_max(a.high, b.high)};
    return both;
}

static inline bake_vec3 bake_box_center(bake_box box) {
    return bake_add_scaled(bake_scale(box.low, 0.5F), box.high, 0.5F);
}

/* The longest side. */
static inline float bake_box_extent(bake_box box) {
    return bake_largest(bake_sub(box.high, box.low));
}
