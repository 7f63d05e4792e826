/* Merges the patches that meet at non-manifold edges into the boundaries of solids. */
#pragma once
#include "bakers/sdf/patches.h"

typedef struct patch_assignment {
    uint32_t group;    /* Below twice the patch count. Patches with equal groups form one component. */
    int8_t weight;     /* Its factor in the winding number. It is 0 for an interior face, with solid on both sides. */
    bool is_oriented;  /* Whether the file's winding distinguishes the front of its component. */
    bool has_boundary; /* Whether it has an edge that its component does not continue. */
} patch_assignment;

/* Writes one assignment for each patch. Returns false if allocation fails. */
bool assign_patches(const mesh_connectivity *graph, const mesh_patches *patches, patch_assignment *out);
