/* Reads FBX, Collada, STL and the other formats that Assimp supports. */
#pragma once
#include "adapter/document_builder.h"

bake_status convert_with_assimp(bake_bytes bytes, document_builder *builder, bake_error *error);
