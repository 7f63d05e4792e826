/* The origins of rays that leave a surface. */
#pragma once
#include "simd/dispatch.h"

constexpr int SPAWN_BATCH_SIZE = 64;

/* Hits in structure-of-arrays form, indexed by (vertex,) axis and hit. */
typedef struct spawn_batch {
    float corners[3][3][SPAWN_BATCH_SIZE], u[SPAWN_BATCH_SIZE], v[SPAWN_BATCH_SIZE];
    float instance_error[SPAWN_BATCH_SIZE]; /* See get_instance_error. */
    /* In: the incident ray's direction. Out: the unit geometric normal on the incident side. */
    float direction[3][SPAWN_BATCH_SIZE];
    float origin[3][SPAWN_BATCH_SIZE]; /* Out: the hit point, offset from the surface. */
} spawn_batch;

typedef struct spawn_kernels {
    /* Processes complete vectors, so the elements past `count` must be initialized too. */
    void (*offset_origins)(spawn_batch *batch, size_t count);
} spawn_kernels;

DECLARE_KERNELS(spawn_kernels)
