/* Visibility and shadow rays through transparent surfaces. */
#pragma once
#include "integrator/light_sample.h"
#include "integrator/path_batch.h"
#include "integrator/traced_scene.h"
#include "raytrace/tracer.h"

constexpr int TRANSMITTANCE_BATCH_SIZE = 64;

/* Traces rays through transparent surfaces with a stochastic alpha test. Glass multiplies the throughput by its color.
 */
void trace_stochastic_alpha(const traced_scene *scene, ray *rays, size_t count, bool coherent, bool any_hit,
                            uint32_t seed, bake_vec3 *throughputs, ray_hit *hits);

/* Computes the deterministic transmittance along up to TRANSMITTANCE_BATCH_SIZE rays. */
void trace_transmittance(const traced_scene *scene, const ray *rays, size_t count, bake_vec3 *transmittances);

/* t_max is slightly below the light's distance, so that an area light does not occlude itself. */
static inline ray make_shadow_ray(bake_vec3 origin, const light_sample *light) {
    return (ray){origin, light->direction, 0, light->distance * 0.9995F - 2e-6F};
}

/* Queues a shadow ray that carries `throughput` x the light sample, MIS-weighted against `bsdf_pdf`. */
void queue_shadow_ray(shadow_batch *batch, bake_vec3 origin, const light_sample *light, bake_vec3 throughput,
                      float bsdf_pdf, uint32_t sample_index);

/* Zeroes the values of the occluded rays. */
void trace_shadow_rays(const traced_scene *scene, shadow_batch *batch, uint32_t seed);
