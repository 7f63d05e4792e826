/* Reads PLY meshes. */
#pragma once
#include "adapter/document_builder.h"

bake_status convert_ply(bake_bytes bytes, document_builder *builder, bake_error *error);
