/* Pilot rays, which measure how fast the light can vary across a scene's surfaces. */
#pragma once
#include "integrator/traced_scene.h"

constexpr uint32_t PILOT_SAMPLE_COUNT = 8192;

/* In tracer space. */
typedef struct pilot_sample {
    bake_vec3 position;
    float spacing; /* The probe spacing that resolves the light here. */
    float area;    /* That the sample stands for. Less inside solids, and 0 on open ground. */
} pilot_sample;

/* Writes PILOT_SAMPLE_COUNT samples, which never depend on the bake's seed. */
bake_status trace_pilot_samples(const traced_scene *scene, const bake_run *run, pilot_sample *samples,
                                bake_error *error);
