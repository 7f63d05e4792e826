/* The geometry of a bake whose input is not glTF: one node, mesh and primitive for each part, in world space. */
#pragma once
#include "gltf/glb_writer.h"
#include "mesh/baked_primitive.h"
#include "scene/mesh_template.h"

/* Sets the `json` and `vertex_count` of `primitives`, one for each part. */
void add_flat_meshes(glb_writer *writer, const mesh_template *mesh, const bake_surface *surface,
                     baked_primitive *primitives);
