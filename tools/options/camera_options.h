/* The camera that bake-view and bake-render share, so that their images align. */
#pragma once
#include <bake/render.h>
#include <bake/surface.h>

#include "cli/option.h"

/* Angles are in degrees. */
typedef struct camera_setup {
    float orbit[2]; /* Around +Y from +Z, and above the horizon. */
    float zoom, field_of_view;
    float eye[3]; /* NaN while the camera orbits. */
} camera_setup;

typedef struct bounding_sphere {
    bake_vec3 center;
    float radius;
} bounding_sphere;

extern camera_setup cli_camera;
extern const cli_option cli_camera_options[];

/* A scene with one instance of a surface's triangles. It refers to its own members, and to the surface's arrays. */
typedef struct surface_scene {
    bake_mesh mesh;
    bake_instance instance;
    bake_scene scene;
} surface_scene;

const bake_scene *init_surface_scene(surface_scene *storage, const bake_surface *surface);

/* Both are centered on the AABB. `bounds` comes from compute_scene_bounds. */
bounding_sphere compute_scene_bounding_sphere(const bake_scene *scene, bake_box bounds);
bounding_sphere compute_bounding_sphere(const bake_surface *surface);
bake_camera create_camera(const camera_setup *setup, bounding_sphere bounds, float aspect);
