/* Finds the guides that a set of receivers needs. */
#pragma once
#include "integrator/path_integrator.h"
#include "integrator/receiver_set.h"

/* Traces about `ray_count` pilot rays. Without lights, as in a transfer bake, the sky is white. The result does not
 * depend on a seed. `batches` has an element for each worker. */
bake_status find_guides(const path_integrator *integrator, receiver_set receivers, uint32_t ray_count,
                        path_batch *batches, const bake_run *run, guide_set *out, bake_error *error);
