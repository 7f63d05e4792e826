/* Turns the node tree into the scene's meshes, instances and lights. */
#pragma once
#include "scene/scene_import.h"

/* Instances are in depth-first order of their nodes, then in order of GPU instance, then of primitive. */
bake_status import_instances(scene_import *import, bake_error *error);
