/* Reads Wavefront OBJ files. */
#pragma once
#include "adapter/document_builder.h"

/* Each object becomes a node, with a child for each of its groups. */
bake_status convert_obj(bake_bytes bytes, document_builder *builder, bake_error *error);
