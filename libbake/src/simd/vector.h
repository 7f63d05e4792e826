/* Vectors as wide as the instruction set that this file is being compiled for. */
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* A file whose data is 8 wide defines AT_MOST_8_LANES before it includes this. */
#if defined(__AVX512F__) && !defined(AT_MOST_8_LANES)
#include <immintrin.h>
#define LANES 16
#define INTRINSIC(name) _mm512_##name##_ps
#elif defined(__AVX2__)
#include <immintrin.h>
#define LANES 8
#define INTRINSIC(name) _mm256_##name##_ps
#elif defined(__SSE2__)
#include <emmintrin.h>
#define LANES 4
#define INTRINSIC(name) _mm_##name##_ps
#else
#define LANES 4
#endif

typedef float vfloat __attribute__((vector_size(4 * LANES)));
typedef int32_t vint __attribute__((vector_size(4 * LANES))); /* Also masks: comparisons give 0 or -1. */

static inline vfloat vsplat(float value) {
    return value - (vfloat){};
}

static inline vfloat vload(const float *values) {
    vfloat loaded;
    memcpy(&loaded, values, sizeof loaded);
    return loaded;
}

static inline void vstore(float *values, vfloat stored) {
    memcpy(values, &stored, sizeof stored);
}

/* For an array's tail: lanes from `available` on are loaded as 0, and are not stored. */
static inline vfloat vload_partial(const float *values, size_t available) {
    if (available >= LANES) return vload(values);
    float padded[LANES] = {};
    memcpy(padded, values, available * sizeof(float));
    return vload(padded);
}

static inline void vstore_partial(float *values, size_t available, vfloat stored) {
    if (available >= LANES)
        vstore(values, stored);
    else
        for (size_t lane = 0; lane < available; lane++) values[lane] = stored[lane];
}

static inline vfloat vselect(vint mask, vfloat if_true, vfloat if_false) {
    return (vfloat)((mask & (vint)if_true) | (~mask & (vint)if_false));
}

static inline vfloat vabs(vfloat values) {
    return (vfloat)((vint)values & INT32_MAX);
}

/* A bit for each lane of a mask. */
static inline uint32_t vmovemask(vint mask) {
#if LANES == 16
    return _mm512_movepi32_mask((__m512i)mask);
#elif defined(INTRINSIC)
    return (uint32_t)INTRINSIC(movemask)((vfloat)mask);
#else
    return (uint32_t)((mask[0] & 1) | (mask[1] & 2) | (mask[2] & 4) | (mask[3] & 8));
#endif
}

static inline bool vany_less(vfloat a, vfloat b) {
#if LANES == 16
    return _mm512_cmp_ps_mask(a, b, _CMP_LT_OQ);
#else
    return vmovemask(a < b);
#endif
}

static inline float vsum(vfloat values) {
    float lanes[LANES];
    vstore(lanes, values);
    for (int half = LANES / 2; half > 0; half /= 2)
        for (int lane = 0; lane < half; lane++) lanes[lane] += lanes[lane + half];
    return lanes[0];
}

#ifdef INTRINSIC
#define vmin INTRINSIC(min)
#define vmax INTRINSIC(max)
#define vsqrt INTRINSIC(sqrt)
#else
static inline vfloat vmin(vfloat a, vfloat b) {
    return vselect(a < b, a, b);
}

static inline vfloat vmax(vfloat a, vfloat b) {
    return vselect(a > b, a, b);
}

static inline vfloat vsqrt(vfloat values) {
    for (int lane = 0; lane < LANES; lane++) values[lane] = __builtin_sqrtf(values[lane]);
    return values;
}
#endif

/* For positive values. log(m) = 2 atanh((m - 1) / (m + 1)), whose series is short for m within sqrt 2 of 1. */
static inline vfloat vlog(vfloat value) {
    const vint exponent = ((vint)value - 0x3f3504f3) >> 23;
    const vfloat m = (vfloat)((vint)value - exponent * (1 << 23)), t = (m - 1) / (m + 1), s = t * t;
    return __builtin_convertvector(exponent, vfloat) * 0.69314718F +
           t * (2 + s * (2.0F / 3 + s * (2.0F / 5 + s * (2.0F / 7))));
}

/* For values up to 0; below -80 the result is 0. */
static inline vfloat vexp(vfloat value) {
    const vfloat clamped = vmax(value, vsplat(-80));
    const vint power = __builtin_convertvector(clamped * 1.44269504F - 0.5F, vint);
    const vfloat x = clamped - __builtin_convertvector(power, vfloat) * 0.69314718F;
    const vfloat series =
        1 + x * (1 + x * (0.5F + x * (1.0F / 6 + x * (1.0F / 24 + x * (1.0F / 120 + x * (1.0F / 720))))));
    return (vfloat)(((vint)series + power * (1 << 23)) & (value > -80));
}
