/* The visibility and the direct light at one point of a surface, for decisions about the mesh. */
#pragma once

#include "integrator/hemisphere.h"
#include "integrator/path_integrator.h"

/* Members point to other members, so it cannot be moved. */
typedef struct point_lighting {
    path_integrator integrator; /* With the punctual lights and the emissive surfaces. */
    hemisphere_sets sets;
    path_batch *batches; /* For each worker. */
    bool is_shadowed;
} point_lighting;

typedef struct point_lighting_options {
    const bake_light *sun; /* Optional. */
    bool omits_lights, is_shadowed;
} point_lighting_options;

constexpr uint32_t POINT_SAMPLE_COUNT = 256;

/* Shares the tracer of `integrator`, and takes its bounce limit. Call free_point_lighting even on failure. */
bake_status init_point_lighting(const path_integrator *integrator, const point_lighting_options *options,
                                const bake_run *run, point_lighting *out, bake_error *error);
void free_point_lighting(point_lighting *lighting);

typedef struct point_estimate {
    bake_vec3 light;    /* Irradiance / pi. */
    float visibility;   /* The cosine-weighted unoccluded fraction of the hemisphere. */
    float hit_distance; /* The mean over the occluded directions, in tracer space; 0 if the bounce limit is 0. */
} point_estimate;

/* All points use the same samples, so most of the noise cancels in the difference between two. */
point_estimate estimate_point_lighting(const point_lighting *lighting, const ray *normal_ray, uint32_t worker);
