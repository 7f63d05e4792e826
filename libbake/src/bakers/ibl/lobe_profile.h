/* Bounds on the derivatives of the filter weight W = D(h) (n.l) by distance from the lobe's axis. The prefilter derives
 * its error bounds from these, so it works for any NDF. Distances are chords of the unit sphere. */
#pragma once
#include "microfacet/ndf.h"
#include "simd/dispatch.h"

#include <string.h>

constexpr float HORIZON = 1.41421356F;

/* Bins are indexed by a float's leading bits: 16 per octave of distance, from 2^-14 to 2. */
constexpr int PROFILE_BIN_SHIFT = 19;
constexpr int PROFILE_FIRST_BIN = (127 - 14) << 4;
constexpr int PROFILE_BIN_COUNT = 15 * 16 + 1;

typedef struct derivative_bounds {
    float slope, curvature;  /* |W'| and |W''|. */
    float eighth_derivative; /* Estimated as D / s^8, where s is the distance over which D changes by its own magnitude.
                              */
} derivative_bounds;

typedef struct lobe_profile {
    float peak; /* The distance at which D is largest. */
    derivative_bounds suffix_max[PROFILE_BIN_COUNT],
        prefix_max[PROFILE_BIN_COUNT]; /* The maxima from each bin on, and up to each bin. */
    float horizon_slope;               /* The derivative's discontinuity where n.l reaches 0. */
    float integral;                    /* The integral of W over the sphere. */
} lobe_profile;

void build_lobe_profile(simd_target simd, const ndf_parameters *ndf, lobe_profile *out);

static inline uint32_t get_profile_bin(float distance) {
    const float clamped = bake_clampf(distance, 0x1p-14F, 2);
    uint32_t bits;
    memcpy(&bits, &clamped, sizeof bits);
    return (bits >> PROFILE_BIN_SHIFT) - PROFILE_FIRST_BIN;
}

/* Upper bounds over a range of distances. */
static inline derivative_bounds get_derivative_bounds(const lobe_profile *profile, float min_distance,
                                                      float max_distance) {
    const derivative_bounds *a = &profile->suffix_max[get_profile_bin(min_distance)],
                            *b = &profile->prefix_max[get_profile_bin(max_distance)];
    return (derivative_bounds){bake_minf(a->slope, b->slope), bake_minf(a->curvature, b->curvature),
                               bake_minf(a->eighth_derivative, b->eighth_derivative)};
}
