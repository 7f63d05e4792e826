/* A scene with its ray tracer and the data that material evaluation needs. */
#pragma once
#include "integrator/material.h"
#include "raytrace/tracer.h"

typedef struct traced_scene {
    const bake_scene *source;
    ray_tracer *tracer;
    srgb_table srgb;
    bool has_transparency;
} traced_scene;

/* See create_tracer for `focus`. Release scene->tracer with free_tracer. */
bake_status init_traced_scene(traced_scene *scene, const bake_scene *source, bake_box focus, const bake_run *run,
                              bake_error *error);

static inline material_point get_material_point(const traced_scene *scene, const ray_hit *hit) {
    const bake_scene *source = scene->source;
    return (material_point){&source->meshes[source->instances[hit->instance].mesh], &scene->srgb, hit->triangle, hit->u,
                            hit->v};
}
