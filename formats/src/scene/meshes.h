/* Converts glTF primitives to bake_mesh. */
#pragma once
#include "scene/scene_import.h"

/* Reads the primitive `json` in the pose that `node` gives it, and requests its material. `*is_skinned` means that
 * `out` is in world space. The caller frees the arrays even on failure. */
bake_status import_mesh(const scene_import *import, uint32_t node, const cJSON *json, bake_mesh *out, bool *is_skinned,
                        bake_error *error);
