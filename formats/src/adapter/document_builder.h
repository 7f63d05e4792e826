/* The importer interface. An adapter converts another scene format to a glTF document in memory, which is the one form
 * that the rest of the import reads. */
#pragma once
#include "core/memory.h"
#include "gltf/affine.h"
#include "gltf/document.h"
#include "gltf/glb_layout.h"
#include "io/name_table.h"

/* A material extension that exists only in converted documents: a texture info whose alpha channel or, if that is
 * opaque, whose red channel is the opacity. */
#define GLTF_OPACITY_MAP "BAKE_opacity_map"

typedef struct document_builder {
    gltf_document *document;
    bool needs_materials;
    /* An adapter sets these if the file declares its axes or its unit. They convert to +Y up and to meters. */
    affine declared_axes;
    double declared_scale;
    double origin[3]; /* An adapter has subtracted this from the file's positions. */
    bool has_unread_lights;
    gltf_appender lists[GLTF_LIST_COUNT];
    name_table image_paths;
    dynamic_array path_images;     /* Of uint32_t: the image of each path. */
    dynamic_array is_textured;     /* Of bool, for each material. */
    uint32_t default_materials[2]; /* Without and with vertex colors. */
    bool has_failed;               /* An allocation failed. */
} document_builder;

/* `bytes` is the file's contents, followed by a NUL byte. The adapter may modify them. */
typedef bake_status scene_adapter(bake_bytes bytes, document_builder *builder, bake_error *error);

/* Runs `adapter` to fill builder->document, which has only its path and context set. */
bake_status build_document(scene_adapter *adapter, bake_bytes bytes, document_builder *builder, bake_error *error);

/* `parent` is nullptr for a root node. */
cJSON *add_node(document_builder *builder, cJSON *parent, const char *name);

/* Adds a mesh to `node`, and returns its array of primitives. */
cJSON *add_mesh(document_builder *builder, cJSON *node);

/* Takes ownership of `values`, which may be nullptr after a failed allocation, and names the accessor `key` in
 * `parent`. */
void add_accessor(document_builder *builder, cJSON *parent, const char *key, glb_layout layout, void *values,
                  size_t count);

/* Both return the image's index. `path` is relative to the scene. The extension of `name` identifies formats that have
 * no magic number, and the builder takes ownership of `file`. */
uint32_t add_image_file(document_builder *builder, const char *path);
uint32_t add_embedded_image(document_builder *builder, const char *name, bake_bytes file);
