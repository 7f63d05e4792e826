/* Sample points on the surface of a cache record. */
#pragma once
#include "integrator/record_tree.h"
#include "integrator/traced_scene.h"

constexpr uint32_t MAX_RECORD_POINTS = 1024;

typedef struct record_points {
    uint32_t count; /* At least 1. */
    ray normal_rays[MAX_RECORD_POINTS];
    bake_vec3 albedos[MAX_RECORD_POINTS];
} record_points;

/* Makes about `attempt_count` stratified attempts, and keeps those that find the record's surface. */
void sample_record_points(const traced_scene *scene, const cache_record *record, uint32_t attempt_count, uint32_t seed,
                          record_points *out);
