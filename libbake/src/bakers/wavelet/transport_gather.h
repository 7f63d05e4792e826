/* Paths that read the records of the transport cache. transport_cache.h describes the method. */
#pragma once
#include "bakers/mesh/vertex_sampler.h"
#include "bakers/wavelet/rasterizer.h"
#include "integrator/path_integrator.h"
#include "integrator/record_tree.h"

typedef struct transport_record {
    float direct[BOUNCE_TEXELS];   /* Visibility x cosine. */
    float total[3][BOUNCE_TEXELS]; /* For each channel: direct plus bounced transport. */
} transport_record;

/* A record's response to the sky that defines noise. */
typedef struct record_response {
    sky_response direct, total[3]; /* Of one channel, and so a third of the response of a white cube. */
    float variance;                /* Of the response of `total`, which comes from a few paths. */
} record_response;

typedef struct transport_cache {
    const path_integrator *integrator;
    const visibility_rasterizer *rasterizer;
    record_tree tree;
    transport_record *records;
    record_response *responses; /* In the allocation of `records`. */
    float max_record_share;     /* The fraction of a vertex's rays that may end in one record. */
    vertex_sampler sampler;
} transport_cache;

/* Traces a batch from a record, and adds the direct transport at every hit to `sums`, which has the layout of
 * transport_record.total. */
void gather_record_paths(const transport_cache *cache, const sample_batch *batch, float *sums);

/* Adds the bounced transport at `normal_ray` to `cube`, which has BOUNCE_TEXELS texels. `direct_irradiance` is the
 * vertex's direct irradiance / pi under a sky of radiance 1. */
void gather_bounced_transport(const transport_cache *cache, const ray *normal_ray, float direct_irradiance,
                              uint32_t seed, const bake_run *run, path_batch *paths, bake_vec3 *cube);
