/* Applies the name patterns to the node tree. */
#pragma once
#include "gltf/document.h"
#include "scene/scene_import.h"

/* Returns the node's name or, if it has none, "nodes[INDEX]" in `storage`. */
const char *get_node_name(const gltf_document *document, uint32_t node, char storage[32]);

/* Writes each node's role. A pattern that matches no node is an error. */
bake_status assign_node_roles(const scene_import *import, node_role *roles, bake_error *error);
