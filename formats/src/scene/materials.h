/* Converts glTF materials to bake_material. */
#pragma once
#include "scene/scene_import.h"

/* Fills import->materials[slot] on first use, and marks the images that it samples. */
const imported_material *request_material(const scene_import *import, uint32_t slot);

/* Decodes those images, completes the materials, and gives each mesh its own. */
bake_status finish_materials(const scene_import *import, bake_error *error);
