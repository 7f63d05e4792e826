/* Connects patches across non-manifold edges. Each patch p has a front side 2p and a back side 2p + 1. A shell is a set
 * of sides that face the same region of space, and a cluster is a set of connected patches. */
#pragma once
#include "bakers/sdf/patches.h"

typedef struct patch_links {
    uint32_t cluster;   /* The lowest patch index in its cluster. */
    uint32_t shells[2]; /* The lowest side index in the shell of its front, and of its back. */
    float open_length;  /* The total length of its edges that no other triangle continues. */
    bool is_linked;     /* Whether it has a boundary along a non-manifold edge. */
    bool is_unbalanced; /* Whether the signed multiplicities on one of those edges have a nonzero sum. */
} patch_links;

/* Returns the links of each patch, or nullptr if allocation fails. Release them with free(). */
patch_links *link_patches(const mesh_connectivity *graph, const mesh_patches *patches);
