/* The camera that bake-view and bake-render use if no flag positions it. */
#pragma once
#include <bake/surface.h>

#include "options/camera_options.h"

static const camera_setup exterior_camera = {.orbit = {20, 15}, .zoom = 1, .field_of_view = 40, .eye = {NAN}};

/* Returns a camera inside a closed room, one that faces the opening of a room with a missing wall, or
 * exterior_camera. `bounds` comes from compute_scene_bounds. */
camera_setup choose_scene_camera(const bake_scene *scene, bake_box bounds);
camera_setup choose_default_camera(const bake_surface *surface);

/* Copies `camera` to cli_camera unless --orbit, --zoom or --eye was given. A given --fov is kept. */
void cli_apply_default_camera(camera_setup camera);
