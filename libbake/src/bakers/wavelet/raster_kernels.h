/* Rasterization of occluders into visibility masks. */
#pragma once
#include "bakers/wavelet/occluder_node.h"
#include "simd/dispatch.h"

typedef struct raster_kernels {
    /* Sets the bits of the samples above the horizon, and clears the others. */
    void (*init_visibility)(const face_view *view);

    /* Clears the bits of the samples that a triangle covers. `root` may be nullptr. */
    void (*rasterize_occluders)(const face_view *view, const occluder_node *root);
} raster_kernels;

DECLARE_KERNELS(raster_kernels)
