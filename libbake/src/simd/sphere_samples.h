/* Directional samples in structure-of-arrays form, for the SIMD kernels. */
#pragma once
#include <bake/vec3.h>

#include <stddef.h>

/* Unit directions with an RGB value each, one array per component. */
typedef struct sphere_samples {
    float *x, *y, *z;
    float *rgb[3];
    size_t count;
} sphere_samples;

constexpr int FLOATS_PER_SAMPLE = 6;

/* An empty set in `storage`, which holds FLOATS_PER_SAMPLE * capacity floats. */
static inline sphere_samples init_samples(float *storage, size_t capacity) {
    return (sphere_samples){storage,
                            storage + capacity,
                            storage + 2 * capacity,
                            {storage + 3 * capacity, storage + 4 * capacity, storage + 5 * capacity},
                            0};
}

static inline void set_sample_direction(const sphere_samples *samples, size_t i, bake_vec3 direction) {
    samples->x[i] = direction.x;
    samples->y[i] = direction.y;
    samples->z[i] = direction.z;
}

static inline void set_sample_value(const sphere_samples *samples, size_t i, bake_vec3 value) {
    samples->rgb[0][i] = value.x;
    samples->rgb[1][i] = value.y;
    samples->rgb[2][i] = value.z;
}

static inline void append_sample(sphere_samples *samples, bake_vec3 direction, bake_vec3 value) {
    set_sample_direction(samples, samples->count, direction);
    set_sample_value(samples, samples->count++, value);
}

static inline bake_vec3 get_sample_direction(const sphere_samples *samples, size_t i) {
    return bake_v3(samples->x[i], samples->y[i], samples->z[i]);
}

static inline bake_vec3 get_sample_value(const sphere_samples *samples, size_t i) {
    return bake_v3(samples->rgb[0][i], samples->rgb[1][i], samples->rgb[2][i]);
}
