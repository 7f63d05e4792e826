/* The light set of a test scene. */
#pragma once
#include "chi_square.h"
#include "integrator/lights.h"
#include "support.h"

typedef struct light_fixture {
    bake_scene scene;
    traced_scene traced;
    light_set lights;
    bake_vec3 origin, normal; /* The receiver, in tracer space. */
} light_fixture;

/* Prepares fixture->scene. Tracer space is translated and has another scale than world space. */
static inline void build_fixture(light_fixture *fixture) {
    const bake_box focus = {{-3, -4, -2}, {5, 4, 6}};
    assert_ok(init_traced_scene(&fixture->traced, &fixture->scene, focus, &(bake_run){.thread_count = 1}, nullptr));
    assert_ok(build_light_set(&fixture->traced, &(bake_lighting){}, nullptr, &fixture->lights, nullptr));
}

static inline void set_receiver(light_fixture *fixture, bake_vec3 world_position, bake_vec3 normal) {
    fixture->origin = transform_to_tracer_space(fixture->traced.tracer, world_position);
    fixture->normal = bake_normalize(normal);
}

static inline void free_fixture(light_fixture *fixture) {
    free_light_set(&fixture->lights);
    free_tracer(fixture->traced.tracer);
    bake_scene_free(&fixture->scene);
}

/* Uniform in [-1, 1] on each axis. */
static inline bake_vec3 get_random_vector(uint32_t seed, uint32_t index) {
    const uint32_t hash = hash_pair(seed, index);
    return bake_v3(2 * convert_to_unit_float(hash_pair(hash, 0)) - 1, 2 * convert_to_unit_float(hash_pair(hash, 1)) - 1,
                   2 * convert_to_unit_float(hash_pair(hash, 2)) - 1);
}
