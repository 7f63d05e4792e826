/* Reads a GLB with baked vertex colors as an engine does. */
#pragma once
#include <bake/scene.h>

/* Unlike read_scene, keeps the baked COLOR_0 and the unlit materials. Call bake_scene_free even on failure. */
bake_status read_unlit_scene(const char *path, bake_scene *out, bake_error *error);
