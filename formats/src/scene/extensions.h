/* Decides whether a glTF extension that bake does not read could change a bake. */
#pragma once
#include "gltf/document.h"
#include "scene/import_options.h"

/* Such an extension is an error if the document requires it, and otherwise a warning. */
bake_status check_extensions(const gltf_document *document, scene_detail detail, bake_error *error);
