/* The tracer's members, for the files of this directory. */
#pragma once
#include "geometry/transform.h"
#include "raytrace/embree.h"
#include "simd/dispatch.h"

typedef struct ray_tracer {
    const bake_scene *scene;
    bake_vec3 center;
    float scale;
    RTCDevice device;
    RTCScene world;
    uint64_t *ray_count;
    simd_target simd;
    const bake_vec3 *
        *transformed_positions; /* For each instance, its vertices in tracer space; nullptr if its mesh is instanced. */
    float *instance_errors;
} ray_tracer;

/* Returns the transform from object space to tracer space, which does not round to world coordinates. */
static inline bake_instance get_tracer_transform(const ray_tracer *tracer, const bake_instance *instance) {
    return (bake_instance){.axes = {bake_scale(instance->axes.x, tracer->scale),
                                    bake_scale(instance->axes.y, tracer->scale),
                                    bake_scale(instance->axes.z, tracer->scale)},
                           .origin = bake_scale(bake_sub(instance->origin, tracer->center), tracer->scale)};
}

static inline bake_mat3 load_triangle(const ray_tracer *tracer, uint32_t instance_index, uint32_t triangle) {
    const bake_instance *instance = &tracer->scene->instances[instance_index];
    const bake_mesh *mesh = &tracer->scene->meshes[instance->mesh];
    const uint32_t *indices = mesh->indices + (size_t)3 * triangle;
    const bake_vec3 *positions = tracer->transformed_positions[instance_index];
    if (positions) return (bake_mat3){positions[indices[0]], positions[indices[1]], positions[indices[2]]};
    const bake_instance transform = get_tracer_transform(tracer, instance);
    return transform_triangle(&transform, mesh, triangle);
}
