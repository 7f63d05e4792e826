/* Importance sampling and evaluation of the environment map. */
#pragma once
#include <bake/environment.h>

#include "integrator/light_sample.h"
#include "math/distribution.h"
#include "math/sampling.h"

/* The top left pixel of a cell. */
typedef struct environment_cell {
    uint32_t x, y;
} environment_cell;

/* Samples the radiance above 1.5 times the mean, on a coarse lat-long grid (MIS compensation). BSDF sampling covers the
 * rest. */
typedef struct environment_light {
    const bake_environment *environment;
    uint32_t cell_size_log2,
        column_count;     /* A cell is a square of complete pixels, so a one-pixel sun is never split. */
    float azimuth_origin; /* The azimuth of the image's left edge, in turns. */
    double *row_cosines;  /* cos(theta) at the top of each pixel row, followed by -1. */
    float *pdfs;          /* Solid-angle pdf of each cell. */
    discrete_distribution distribution;
    environment_cell *cells; /* For each entry of `distribution`. */
} environment_light;

/* `environment` may be nullptr. Returns false if allocation fails; call free_environment_light even then. */
bool build_environment_light(const bake_environment *environment, environment_light *out);

void free_environment_light(environment_light *light);

light_sample sample_environment_light(const environment_light *light, sample_point point);

light_sample evaluate_environment_light(const environment_light *light, bake_vec3 direction);

/* The same for the direction of each sample, and several times as fast. The light has an environment. */
void evaluate_environment_lights(const environment_light *light, light_sample *samples, size_t count);
