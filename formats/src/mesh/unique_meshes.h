/* Gives each baked instance of a glTF document a primitive of its own. */
#pragma once
#include "gltf/document.h"
#include "mesh/baked_primitive.h"
#include "scene/mesh_template.h"

/* Expands GPU instances to child nodes, and copies meshes that several nodes use; copies share their accessors. Writes
 * each part's node to `nodes`, and its primitive to primitives[i].json. */
bake_status assign_unique_meshes(gltf_document *document, const mesh_template *mesh, const bake_surface *surface,
                                 uint32_t *nodes, baked_primitive *primitives, bake_error *error);
