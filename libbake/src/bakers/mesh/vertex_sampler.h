/* Samples the transfer of a vertex in rounds, until it meets a sample budget.
 *
 * The noise of a vertex is the standard error of its irradiance / pi under a sky of radiance 1 + cos(angle to an axis),
 * as an RMS over all axes and for the mean of the color channels. It is relative to the irradiance / pi under a sky of
 * radiance 1, or to MIN_NOISE_REFERENCE if that is more. */
#pragma once
#include "integrator/convergence.h"
#include "integrator/hemisphere.h"

constexpr float DEFAULT_VERTEX_NOISE = 0.01F;
constexpr int DEFAULT_MAX_VERTEX_SAMPLES = 4096;
constexpr float MIN_NOISE_REFERENCE = 0.02F;
constexpr int MAX_ROUND_SIZE_COUNT = 8;

/* A path's response to that sky: its weight, and its weight x its escape direction / sqrt(3). The variances of the four
 * add up to the mean variance over all axes. */
typedef float sky_response __attribute__((vector_size(16), aligned(4)));

static inline sky_response compute_sky_response(bake_vec3 weight, bake_vec3 direction) {
    const bake_vec3 scaled = bake_scale(direction, 0.57735027F);
    return (sky_response){1, scaled.x, scaled.y, scaled.z} * (bake_sum(weight) * (1.0F / 3));
}

typedef struct vertex_sampler {
    sample_budget budget;
    float max_path_value; /* The response of a path that finds an opening, which bounds what a round can miss. */
    uint32_t size_count;
    hemisphere_sets sets[MAX_ROUND_SIZE_COUNT]; /* For each round size, in ascending order. */
} vertex_sampler;

/* The fixed sample count, or budget->min_round_size scaled by DEFAULT_VERTEX_NOISE / noise. The first round and the
 * pre-passes derive their path counts from it. */
uint32_t get_nominal_sample_count(const sample_budget *budget);

/* budget.min_round_size is the first round's size at DEFAULT_VERTEX_NOISE. Returns false if allocation fails. Call
 * free_vertex_sampler even then. */
bool init_vertex_sampler(vertex_sampler *sampler, sample_budget budget, float max_path_value, bool is_cosine_weighted,
                         uint32_t seed);
void free_vertex_sampler(vertex_sampler *sampler);

typedef struct sample_batch {
    path_batch *paths; /* With the primary rays. */
    uint32_t seed, round_size;
    float path_weight;       /* Multiplies each path's contribution to the caller's sums. */
    sky_response *responses; /* For each primary ray, without path_weight; initially 0. */
} sample_batch;

/* What a batch's responses leave out. */
typedef struct batch_result {
    float known_irradiance; /* Added to the mean response to a sky of radiance 1. */
    float shared_variance;  /* Of the sum of the responses, from cached values that several paths share. */
} batch_result;

/* Traces a batch and fills in its responses. */
typedef batch_result trace_batch_fn(void *user, const sample_batch *batch);

typedef struct vertex_totals {
    float weight;   /* The sum of the path weights. */
    float variance; /* Of the mean response. */
} vertex_totals;

/* Calls `trace_batch` for every batch. Adds the vertex to the noise statistics
 * of `run`, which is nullptr in a pre-pass. */
vertex_totals sample_vertex(const vertex_sampler *sampler, const ray *normal_ray, uint32_t seed, const bake_run *run,
                            path_batch *paths, trace_batch_fn *trace_batch, void *user);
