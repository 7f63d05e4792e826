/* The light that arrives at probes. */
#pragma once
#include <bake/probes.h>

#include "integrator/path_integrator.h"

typedef struct probe_site {
    bake_vec3 position;  /* In world space. */
    bake_vec3 cell_size; /* Of the cell that the probe stands for. */
} probe_site;

typedef struct probe_light {
    bake_vec3 coefficients[9]; /* The SH of all radiance, the dominant light's included. */
    /* The sun or punctual light that gives most direct light: the unit direction toward it, and its irradiance on a
     * surface that faces it. Both are zero if there is none. */
    bake_vec3 dominant_direction, dominant_irradiance;
} probe_light;

typedef struct probe_tracer probe_tracer;

/* Runs the pre-pass that all shards need. `integrator`, `options`, `sites` and `run` must outlive the result. Call
 * free_probe_tracer even on failure. */
bake_status create_probe_tracer(const path_integrator *integrator, const bake_probes_options *options,
                                const probe_site *sites, uint32_t site_count, const bake_run *run, probe_tracer **out,
                                bake_error *error);
void free_probe_tracer(probe_tracer *tracer);

/* Samples a site to the options' noise target, and adds it to the run's noise statistics. `worker` is that of a
 * parallel task. */
probe_light trace_probe_light(const probe_tracer *tracer, uint32_t site_index, uint32_t worker);
