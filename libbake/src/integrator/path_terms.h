/* The terms of a receiver that trace paths. */
#pragma once
#include "integrator/term_job.h"

void sample_path_term(term_job *job, uint32_t sample_count, uint32_t seed);
