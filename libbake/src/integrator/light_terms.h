/* The terms of a receiver that sample lights. */
#pragma once
#include "integrator/term_job.h"

void sample_light_term(term_job *job, uint32_t sample_count, uint32_t seed);

/* One ray for each light, which passes through transparent surfaces without noise. The receiver has one point. */
void sum_punctual_lights(term_job *job);
