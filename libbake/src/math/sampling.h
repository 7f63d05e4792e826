/* Sample points and their warping to directions. All are pure functions of an index and a seed, so results do not
 * depend on scheduling. Points are Sobol points with hashed Owen scrambling (Burley, "Practical Hash-based Owen
 * Scrambling", 2020). */
#pragma once
#include <bake/base.h>

#include "math/trigonometry.h"

/* In [0, 1). */
typedef struct sample_point {
    float u, v;
} sample_point;

/* A new seed for each pair of seed and value. */
static inline uint32_t hash_pair(uint32_t seed, uint32_t value) {
    uint64_t bits = ((uint64_t)seed << 32 | value) + 0x9e3779b97f4a7c15U; /* SplitMix64's constants. */
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (uint32_t)((bits ^ bits >> 31) >> 32);
}

static inline float convert_to_unit_float(uint32_t bits) {
    return (float)(bits >> 8) * 0x1p-24F;
}

static inline uint32_t reverse_bits(uint32_t bits) {
    bits = (bits & 0x55555555U) << 1 | (bits >> 1 & 0x55555555U);
    bits = (bits & 0x33333333U) << 2 | (bits >> 2 & 0x33333333U);
    bits = (bits & 0x0f0f0f0fU) << 4 | (bits >> 4 & 0x0f0f0f0fU);
    return __builtin_bswap32(bits);
}

/* Takes a fraction's digits with the most significant in bit 0. Every step changes a bit only according to the bits
 * below it, which is what makes the whole an Owen scramble; the first sum makes the result uniform. */
static inline uint32_t scramble_owen(uint32_t digits, uint32_t seed) {
    digits += seed;
    digits ^= digits * 0x9e3779b2U;
    digits *= seed >> 15 | 1;
    digits ^= digits * 0x85ebca6eU;
    digits ^= digits * 0xc2b2ae34U;
    return reverse_bits(digits);
}

/* Over seeds each point is uniform, and for one seed every aligned run of 2^k indices is stratified. */
static inline sample_point sample_sobol(uint32_t index, uint32_t seed) {
    /* The second dimension's matrix is Pascal's triangle mod 2, which factors into five butterflies. */
    uint32_t second = index;
    second ^= second >> 1 & 0x55555555U;
    second ^= second >> 2 & 0x33333333U;
    second ^= second >> 4 & 0x0f0f0f0fU;
    second ^= second >> 8 & 0x00ff00ffU;
    second ^= second >> 16;
    return (sample_point){convert_to_unit_float(scramble_owen(index, hash_pair(seed, 0))),
                          convert_to_unit_float(scramble_owen(second, hash_pair(seed, 1)))};
}

/* Points with equal indices and different seeds are correlated, so each pair of a path's dimensions needs its own order
 * of the indices. The shuffle keeps aligned runs together. */
static inline sample_point sample_shuffled_sobol(uint32_t index, uint32_t seed) {
    return sample_sobol(scramble_owen(reverse_bits(index), hash_pair(seed, 2)), seed);
}

/* Around +Z, with pdf cos(theta) / pi. */
static inline bake_vec3 sample_cosine_hemisphere(sample_point point) {
    const float radius = sqrtf(point.u);
    return bake_v3(radius * cos_turns(point.v), radius * sin_turns(point.v), sqrtf(1 - point.u));
}

/* An area-preserving map from the unit square, with pdf 1 / (4 pi). */
static inline bake_vec3 sample_uniform_sphere(double u, double v) {
    const double radius = 2 * sqrt(u * (1 - u)), azimuth = 2 * BAKE_PI * v;
    return bake_v3((float)(radius * cos(azimuth)), (float)(radius * sin(azimuth)), (float)(2 * u - 1));
}

/* One of `count` evenly spread directions on Fibonacci's spiral. */
static inline bake_vec3 sample_fibonacci_sphere(uint32_t index, uint32_t count) {
    const double turns = index * 0.6180339887498949;
    return sample_uniform_sphere((index + 0.5) / count, turns - floor(turns));
}

/* An orthonormal frame whose z is the unit vector `normal` (Duff et al. 2017). */
static inline bake_mat3 build_orthonormal_frame(bake_vec3 normal) {
    const float sign = copysignf(1, normal.z), k = -1 / (sign + normal.z), xy = normal.x * normal.y * k;
    return (bake_mat3){{1 + sign * normal.x * normal.x * k, sign * xy, -sign * normal.x},
                       {xy, sign + normal.y * normal.y * k, -normal.y},
                       normal};
}
