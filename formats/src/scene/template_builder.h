/* The document of a mesh template, while it is being built. */
#pragma once
#include "core/memory.h"
#include "gltf/document.h"
#include "scene/scene_import.h"

typedef struct template_builder {
    scene_import *import;
    cJSON *json;
    dynamic_array binary; /* Of bytes. */
    gltf_appender lists[GLTF_LIST_COUNT];
} template_builder;

/* Appends `bytes` to the binary chunk, aligned to 4 bytes, and sets `*offset` to where they start. */
bake_status append_binary(template_builder *builder, bake_bytes bytes, size_t *offset, bake_error *error);

/* Returns nullptr unless glTF or one of its extensions has the format. */
const char *get_image_mime_type(bake_bytes file);

/* Makes the glTF `image` refer to a copy of `file`, which has such a format, in the binary chunk. */
bake_status embed_image(template_builder *builder, bake_bytes file, cJSON *image, bake_error *error);

typedef struct template_instance {
    instance_source source;
    uint32_t material, unlit_material; /* In the template's document; GLTF_NONE if absent. */
} template_instance;
