/* Places cache records where the receivers' paths go. */
#pragma once
#include "integrator/path_integrator.h"
#include "integrator/receiver_set.h"
#include "integrator/record_tree.h"

typedef struct placement_options {
    uint32_t path_count; /* Pilot paths. More of them give smaller cells. */
    uint32_t seed;
} placement_options;

/* `batches` has an element for each worker. Call free_record_tree even on failure. */
bake_status place_records(const path_integrator *integrator, receiver_set receivers, placement_options options,
                          path_batch *batches, const bake_run *run, record_tree *out, bake_error *error);
