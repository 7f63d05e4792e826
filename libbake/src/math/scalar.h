/* Scalar constants and integer arithmetic. */
#pragma once
#include <bake/base.h>

constexpr float PI_F = (float)BAKE_PI;

static inline uint32_t min_u32(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

static inline uint32_t max_u32(uint32_t a, uint32_t b) {
    return a > b ? a : b;
}

/* For qsort and bsearch. */
static inline int compare_u32(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static inline int compare_floats(const void *a, const void *b) {
    return (*(const float *)a > *(const float *)b) - (*(const float *)a < *(const float *)b);
}

static inline uint32_t divide_round_up(uint32_t a, uint32_t b) {
    return (a + b - 1) / b;
}

/* Interleaves the low 16 bits of x (even bits) and y (odd bits). */
static inline uint32_t encode_morton(uint32_t x, uint32_t y) {
    uint64_t bits = x | (uint64_t)y << 32;
    bits = (bits | bits << 8) & 0x00ff00ff00ff00ffU;
    bits = (bits | bits << 4) & 0x0f0f0f0f0f0f0f0fU;
    bits = (bits | bits << 2) & 0x3333333333333333U;
    bits = (bits | bits << 1) & 0x5555555555555555U;
    return (uint32_t)(bits | bits >> 31);
}
