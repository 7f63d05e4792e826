/* Node transforms and skins of an Assimp scene. */
#pragma once

#include "adapter/polygon_mesh.h"
#include "gltf/affine.h"

#include <assimp/scene.h>

affine get_node_transform(const struct aiNode *node);

/* Replaces the positions and normals of `mesh`, a copy of `source`, with their skinned values in the space of `node`.
 */
bake_status apply_assimp_skin(const struct aiScene *scene, const struct aiNode *node, const struct aiMesh *source,
                              polygon_mesh *mesh, bake_error *error);
