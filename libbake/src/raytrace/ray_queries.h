/* Tracing batches of rays, in tracer space. */
#pragma once
#include "raytrace/tracer.h"

constexpr int RAY_PACKET_SIZE = 16;

/* Finds the closest hits or, with `any_hit`, only sets `found`. `coherent` indicates that each range of RAY_PACKET_SIZE
 * rays has similar origins and directions. */
void trace_rays(const ray_tracer *tracer, const ray *rays, size_t count, bool coherent, bool any_hit, ray_hit *hits);

/* Writes the indices of the rays that hit, and returns their count. For each, `normal_rays` receives a ray from the
 * offset hit point along the geometric normal on the incident side. */
size_t spawn_rays(const ray_tracer *tracer, const ray *rays, const ray_hit *hits, size_t count, uint32_t *hit_indices,
                  ray *normal_rays);
