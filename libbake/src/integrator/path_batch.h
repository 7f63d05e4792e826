/* The per-thread state of the wavefront path tracer. */
#pragma once
#include "raytrace/tracer.h"

constexpr int PATH_BATCH_SIZE = 1024;
constexpr int MAX_SHADOW_RAYS = 4 * PATH_BATCH_SIZE; /* One for each way to sample lights. */

/* Shadow rays. Each value is the contribution if its ray is unoccluded; glass attenuates it. */
typedef struct shadow_batch {
    size_t count;
    ray rays[MAX_SHADOW_RAYS];
    bake_vec3 values[MAX_SHADOW_RAYS];
    uint32_t sample_indices[MAX_SHADOW_RAYS];
    ray_hit hits[MAX_SHADOW_RAYS];
} shadow_batch;

/* One thread's paths. The caller sets `count`, `rays` and, to accumulate emission, `pdfs` and `normals`. */
typedef struct path_batch {
    size_t count;
    ray rays[PATH_BATCH_SIZE];
    float pdfs[PATH_BATCH_SIZE];            /* Solid-angle pdf of each ray, for MIS. INFINITY gives the ray weight 1. */
    bake_vec3 normals[PATH_BATCH_SIZE];     /* The normal with which lights were sampled at each ray's origin. */
    float portal_pdfs[PATH_BATCH_SIZE];     /* The pdf of each ray under the portal sampling at its origin. */
    bake_vec3 throughputs[PATH_BATCH_SIZE]; /* The product of BSDF x cosine / pdf along each path. */
    uint32_t sample_indices[PATH_BATCH_SIZE]; /* The index of each path's primary ray. */
    ray_hit hits[PATH_BATCH_SIZE];
    uint32_t record_indices[PATH_BATCH_SIZE]; /* For each primary ray: the cache record at which it ended. */
    shadow_batch shadows;
} path_batch;
