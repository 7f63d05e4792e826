/* Converts Assimp's materials. */
#pragma once

#include "adapter/document_builder.h"

#include <assimp/scene.h>

/* Writes the document's material for each of the scene's, or GLTF_NONE for one that Assimp made up. */
bake_status convert_assimp_materials(const struct aiScene *scene, bake_bytes scene_file, document_builder *builder,
                                     uint32_t *materials, bake_error *error);
