/* The result of sampling or evaluating any type of light. */
#pragma once
#include <bake/vec3.h>

typedef struct light_sample {
    bake_vec3 direction; /* Toward the light. */
    float distance;
    bake_vec3 value; /* Radiance or, for a punctual light, irradiance divided by its selection probability. */
    float pdf;       /* Solid-angle pdf; 0 for a punctual light, which is a delta distribution. */
} light_sample;

/* The power heuristic, for a sample with a positive `pdf`. It leaves almost nothing to the strategy that rarely hits a
 * small light, where adaptive sampling would stop before the first hit. */
static inline float get_mis_weight(float pdf, float other_pdf) {
    const float ratio = other_pdf / pdf;
    return 1 / (1 + ratio * ratio);
}