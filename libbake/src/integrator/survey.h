/* A quick estimate of how bright a bake's receivers are. */
#pragma once
#include "integrator/adaptive_receiver.h"
#include "integrator/receiver_set.h"

/* `batches` has an element for each worker. */
bake_status survey_receivers(const path_integrator *integrator, receiver_set receivers, path_batch *batches,
                             const bake_run *run, brightness_scale *out, bake_error *error);
