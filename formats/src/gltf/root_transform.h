/* Changes a document's coordinate system. */
#pragma once
#include "gltf/affine.h"
#include "gltf/document.h"

/* Adds parent nodes that apply `axes` and then `scale` to the root nodes, unless both are the identity. */
bake_status add_root_transform(gltf_document *document, affine axes, double scale, bake_error *error);
