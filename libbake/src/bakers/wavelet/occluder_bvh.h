/* The rasterizer's BVHs. */
#pragma once
#include "bakers/wavelet/occluder_node.h"
#include "integrator/traced_scene.h"

typedef struct occluder_storage occluder_storage;

typedef struct occluder_bvhs {
    occluder_node *opaque, *translucent; /* Roots; either may be nullptr. */
    occluder_storage *storage;
} occluder_bvhs;

/* Call free_occluder_bvhs even on failure. */
bake_status build_occluder_bvhs(const traced_scene *scene, const bake_run *run, occluder_bvhs *out, bake_error *error);
void free_occluder_bvhs(occluder_bvhs *occluders);
