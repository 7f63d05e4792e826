/* A scene prepared for ray queries.
 *
 * Rays are in tracer space: world space translated and scaled so that the `focus` box is centered on the origin and has
 * extent 1. Their precision is then independent of the scene's units and position. */
#pragma once
#include <bake/scene.h>

typedef struct ray_tracer ray_tracer;

typedef struct ray {
    bake_vec3 origin, direction;
    float t_min, t_max;
} ray;

static inline ray make_ray(bake_vec3 origin, bake_vec3 direction) {
    return (ray){origin, direction, 0, INFINITY};
}

typedef struct ray_hit {
    bool found; /* The other members are valid only if this is true. */
    uint32_t instance, triangle;
    float u, v; /* Barycentric weights of the second and third corner. */
    float distance;
    bake_vec3 normal; /* The geometric normal, with any length and either sign. */
} ray_hit;

/* `scene` has passed bake_scene_check and outlives the tracer. */
bake_status create_tracer(const bake_scene *scene, bake_box focus, const bake_run *run, ray_tracer **out,
                          bake_error *error);
void free_tracer(ray_tracer *tracer);

bake_vec3 transform_to_tracer_space(const ray_tracer *tracer, bake_vec3 point);

float get_tracer_scale(const ray_tracer *tracer); /* Tracer-space length per world-space length. */

/* A bound on the rounding error of intersecting an instance in its object space; 0 if it is traced as a transformed
 * copy, whose vertices are exactly the world-space ones. */
float get_instance_error(const ray_tracer *tracer, uint32_t instance_index);
bake_mat3 get_triangle_vertices(const ray_tracer *tracer, uint32_t instance_index, uint32_t triangle);

/* Returns the hit triangle's unit front-face normal. */
bake_vec3 get_geometric_normal(const ray_tracer *tracer, const ray_hit *hit);
