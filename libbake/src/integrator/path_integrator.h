/* The path integrator: traces batches of paths through a scene, one bounce at a time. */
#pragma once
#include "integrator/bsdf.h"
#include "integrator/guides.h"
#include "integrator/irradiance_cache.h"
#include "integrator/lights.h"
#include "integrator/material.h"
#include "integrator/path_batch.h"
#include "integrator/traced_scene.h"
#include "raytrace/tracer.h"

/* Replaces the Lambertian BSDF at primary hits. */
typedef void primary_bsdf_fn(const void *user, const ray_hit *hit, const material_point *point, surface_bsdf *bsdf);

typedef struct path_integrator {
    traced_scene scene;
    uint32_t bounce_limit;
    light_set
        lights; /* Empty in transfer bakes, which only need the escape directions. Their portals see a white sky. */
    const guide_set *guides;       /* Optional. */
    const irradiance_cache *cache; /* Optional. */
    primary_bsdf_fn *primary_bsdf;
    const void *primary_bsdf_user;
} path_integrator;

/* `lighting` is nullptr for transfer bakes. See create_tracer for `focus`. Call free_integrator even on failure. */
bake_status init_integrator(path_integrator *integrator, const bake_scene *scene, bake_box focus, uint32_t bounce_limit,
                            const bake_lighting *lighting, const bake_run *run, bake_error *error);
void free_integrator(path_integrator *integrator);

/* Traces the primary rays, and initializes `hits`, `throughputs` and `sample_indices`. */
void trace_primary_rays(const path_integrator *integrator, path_batch *paths, bool coherent, uint32_t seed);

/* One bounce: queues shadow rays for the paths whose hit is `found`, replaces those paths with their continuations, and
 * traces them. */
void extend_paths(const path_integrator *integrator, path_batch *paths, uint32_t bounce, uint32_t seed);

/* Both add to radiance[sample_index]. accumulate_emission adds the MIS-weighted environment and area light radiance
 * along the current rays. trace_bounces is the bounce loop: it adds all light reflected at the current hits. */
void accumulate_emission(const path_integrator *integrator, const path_batch *paths, bake_vec3 *radiance);
void trace_bounces(const path_integrator *integrator, path_batch *paths, uint32_t seed, bake_vec3 *radiance);

/* Adds the light-sampled part of the light that the current hits reflect to radiance[sample_index]. */
void accumulate_direct_lighting(const path_integrator *integrator, path_batch *paths, uint32_t seed,
                                bake_vec3 *radiance);

/* Traces the batch's primary rays and sets radiance[i] to the estimate of the radiance that arrives along ray i. */
void estimate_radiance(const path_integrator *integrator, path_batch *paths, bool coherent, uint32_t seed,
                       bake_vec3 *radiance);
