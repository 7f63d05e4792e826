/* Finds where small objects and lights affect large triangles, which samples at their vertices would miss. */
#pragma once
#include <bake/surface.h>

#include "core/memory.h"
#include "geometry/mesh_components.h"
#include "integrator/path_integrator.h"

/* A point on a triangle of the surface, with the barycentric weights of its corners. */
typedef struct feature_point {
    uint32_t triangle;
    float weights[3];
} feature_point;

/* Sizes are in world space. */
typedef struct surface_features {
    float *object_sizes;  /* For each triangle, the extent of its connected component. */
    float *feature_sizes; /* The minimum of that, and of the sizes of the objects and lights that affect it. */
    dynamic_array points; /* Of feature_point. */
} surface_features;

/* Returns false if allocation fails. Call free_surface_features even then. */
bool find_surface_features(const path_integrator *integrator, const bake_surface *surface,
                           const mesh_components *components, surface_features *out);
void free_surface_features(surface_features *features);
