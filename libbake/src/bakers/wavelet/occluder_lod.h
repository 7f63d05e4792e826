/* Simplified copies of occluder BVH subtrees. */
#pragma once
#include "bakers/wavelet/occluder_node.h"

/* Both accept nullptr. Call free_occluder_lods even on failure. */
bake_status build_occluder_lods(occluder_node *root, const bake_run *run, bake_error *error);

void free_occluder_lods(occluder_node *node);
