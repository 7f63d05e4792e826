/* The light at a receiver: a point or a patch of a surface, or a probe. Its value is irradiance / pi, which for a probe
 * is averaged over all normals.
 *
 * The value is a sum of terms, which multiple importance sampling divides between four techniques. The weights do not
 * depend on the sample counts, so each term can be sampled as much as its own variance requires. */
#pragma once

#include "integrator/path_integrator.h"
#include "integrator/variance_map.h"
#include "math/strata.h"
#include "simd/sphere_samples.h"

typedef enum receiver_term {
    TERM_PATHS,        /* Stratified over the receiver's directions. */
    TERM_GUIDED_PATHS, /* Aimed at its guides. */
    TERM_LIGHTS,       /* Shadow rays to the environment and to area lights. */
    TERM_PUNCTUAL_LIGHTS,
    TERM_COUNT
} receiver_term;

/* An error in one direction changes each SH band of a probe. Over all normals, the variance of the irradiance is the
 * variance of its mean times the sum of (2 l + 1) A_l^2, with the cosine factors A = 1, 2/3 and 1/4. */
constexpr float VARIANCE_OVER_NORMALS = 1 + 3 * 4.0F / 9 + 5.0F / 16;

/* The nominal ratio of the sample counts, which the MIS weights assume. */
constexpr float PATHS_PER_LIGHT_SAMPLE = 4;

constexpr int MAX_MOMENT_COUNT = 11;

typedef struct receiver receiver;

/* A batch of the samples whose values add up to a term. */
typedef struct term_samples {
    receiver_term term;
    sphere_samples samples;
    /* For the light terms: the fraction of each value that keeps its direction. The rest is isotropic. */
    const float *directivities;
    /* For the path terms: the record at which each path ended at its first hit, or NO_RECORD, and the path's weight. */
    const uint32_t *record_indices;
    const float *weights;
} term_samples;

/* Adds linear functions of the samples, such as SH coefficients, to `moments`. */
typedef void moment_fn(void *user, const term_samples *batch, bake_vec3 *moments);

struct receiver {
    /* Samples cycle through these. Each direction is a unit normal, or zero for a probe, which has one point. */
    const ray *normal_rays;
    const bake_vec3 *albedos; /* Optional; multiplies the light at each point. */
    uint32_t point_count;
    float radius; /* A probe stands for a ball, which spreads out the light of a punctual light inside it. */
    bool omits_emission, omits_punctual_lights; /* Their direct light; the environment's counts as emission. */
    bool is_unshadowed;                         /* Only lights are sampled, and without shadow rays. */
    guide_mixture guides;
    /* Optional. The first round of TERM_PATHS fills it, and later rounds spend their paths where it is high. */
    variance_map *map;
    moment_fn *add_moments; /* Optional. */
    void *user;
};

typedef struct receiver_estimate {
    bake_vec3 value, moments[MAX_MOMENT_COUNT];
    float cache_errors[CACHE_ERROR_COUNT]; /* See cache_value. */
    float variance;                        /* The mean over the value's channels, without the cache's. */
    uint32_t sample_count; /* With a variance map, the count of uniform samples that would do as well. */
    uint32_t path_count;
} receiver_estimate;

/* The pdf of the paths that are not guided. It is also the weight of a direction in the receiver's value. */
static inline float evaluate_receiver_pdf(bake_vec3 normal, bake_vec3 direction) {
    return bake_dot(normal, normal) > 0 ? bake_maxf(bake_dot(normal, direction), 0) * (1 / PI_F) : 1 / (4 * PI_F);
}

/* For a probe, each half of the range of u covers a hemisphere, so that the horizon is a boundary between strata. */
static inline bake_vec3 sample_receiver_direction(bake_vec3 normal, sample_point point) {
    if (bake_dot(normal, normal) > 0) {
        const bake_mat3 frame = build_orthonormal_frame(normal);
        return bake_apply(&frame, sample_concentric_cosine(point));
    }
    const bake_vec3 local = sample_concentric_cone((sample_point){fabsf(2 * point.u - 1), point.v}, 1);
    return bake_v3(local.x, copysignf(local.z, point.u - 0.5F), local.y);
}
