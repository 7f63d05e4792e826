/* Enumerates a scene's triangles in world space, without flattening it. */
#pragma once
#include <bake/scene.h>

typedef struct triangle_visitor {
    /* Returns false to skip a group of triangles that lies within `box`. */
    bool (*accept_box)(void *user, bake_box box);
    /* Receives each triangle of the box that was last accepted, counter-clockwise from the front. It may be degenerate.
     */
    void (*visit_triangle)(void *user, const bake_mat3 *corners);
    void *user;
} triangle_visitor;

/* Visits the instances that are not occluders. `scene` has passed bake_scene_check. */
bake_status visit_baked_triangles(const bake_scene *scene, const triangle_visitor *visitor, bake_error *error);
