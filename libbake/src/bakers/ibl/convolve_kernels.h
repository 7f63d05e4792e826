/* The prefilter's inner loop. */
#pragma once
#include "bakers/ibl/radiance_quadtree.h"
#include "microfacet/ndf.h"
#include "simd/dispatch.h"
#include "simd/sphere_samples.h"

typedef struct convolve_kernels {
    /* Adds energy x D(h) (n.l) from the indexed nodes to each sample's value. samples->count is a multiple of 16. */
    void (*gather_nodes)(const ndf_parameters *ndf, const radiance_node *nodes, const uint32_t *node_indices,
                         size_t count, const sphere_samples *samples);
} convolve_kernels;

DECLARE_KERNELS(convolve_kernels)
