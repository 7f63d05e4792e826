/* A cache of transport for indirect bounces. Each record holds a coarse cube of direct transport, so a path vertex
 * gathers all directions at once. Paths from the records then add their bounces, and a mesh vertex needs only its
 * primary hits. The exception is a record that fills much of its hemisphere, as in a corner: the vertex would inherit
 * that record's noise, so it traces those paths itself. */
#pragma once
#include "bakers/wavelet/transport_gather.h"

/* The caller sets out->integrator and out->rasterizer. `vertex_rays` come from compute_vertex_lighting. Call
 * free_transport_cache even on failure. */
bake_status build_transport_cache(const ray *vertex_rays, uint32_t vertex_count, const sample_budget *budget,
                                  uint32_t seed, path_batch *batches, const bake_run *run, transport_cache *out,
                                  bake_error *error);
void free_transport_cache(transport_cache *cache);
