/* A glTF 2.0 document: its complete JSON, with random access to the top-level arrays and lazily loaded binary data. */
#pragma once
#include "core/memory.h"
#include "io/file.h"
#include "io/json.h"

#include <limits.h>

typedef enum gltf_list {
    GLTF_ACCESSORS,
    GLTF_VIEWS,
    GLTF_BUFFERS,
    GLTF_IMAGES,
    GLTF_MATERIALS,
    GLTF_MESHES,
    GLTF_NODES,
    GLTF_SAMPLERS,
    GLTF_SCENES,
    GLTF_SKINS,
    GLTF_TEXTURES,
    GLTF_LIGHTS,
    GLTF_LIST_COUNT
} gltf_list;

#define GLTF_PUNCTUAL_LIGHTS "KHR_lights_punctual"

constexpr uint32_t GLTF_NONE = UINT32_MAX;

typedef struct gltf_document {
    cJSON *json;
    const char *path; /* External files are relative to it. If it is nullptr, they are errors. */
    const io_context *context;
    bool is_converted; /* An adapter built it from another format, so its URIs are plain paths. */
    bake_bytes binary; /* The GLB's BIN chunk; borrowed. */
    cJSON **items[GLTF_LIST_COUNT];
    uint32_t counts[GLTF_LIST_COUNT];
    bake_bytes *buffers; /* Owned; nullptr data until loaded. */
    dynamic_array views; /* Of bake_bytes, owned: the views that are decoded or that an adapter added. */
} gltf_document;

/* Parses GLB or JSON `bytes`, which must outlive the document, into a document that has only `path` and `context` set.
 * Call free_document even on failure. */
bake_status parse_document(bake_bytes bytes, gltf_document *document, bake_error *error);

/* Builds `items` and `counts`, once document->json is complete. Call it again after adding items other than buffers. */
bake_status index_document(gltf_document *document, bake_error *error);
void free_document(gltf_document *document);

/* Appends to a top-level array in constant time, and creates the array only when needed, since glTF forbids empty ones.
 */
typedef struct gltf_appender {
    cJSON *root;
    gltf_list list;
    cJSON *array;
    uint32_t count;
} gltf_appender;

gltf_appender create_appender(cJSON *root, gltf_list list);

/* Takes ownership of `item`, and returns its index. */
uint32_t append_to_list(gltf_appender *appender, cJSON *item);

/* Returns the value of the number `reference` if it is an index into `list`, and otherwise GLTF_NONE. */
uint32_t gltf_get_index(const gltf_document *document, gltf_list list, const cJSON *reference);

/* Returns the item that `reference` refers to, or nullptr. */
cJSON *gltf_get_item(const gltf_document *document, gltf_list list, const cJSON *reference);

/* Like gltf_get_index, but a missing or invalid reference is an error. */
bake_status gltf_require_index(const gltf_document *document, gltf_list list, const cJSON *reference, uint32_t *out,
                               bake_error *error);

/* Reads a data URI or an external file. `path` receives the file's path, or "" for a data URI. The caller frees
 * out->data. */
bake_status read_document_uri(const gltf_document *document, const char *uri, char path[PATH_MAX], bake_bytes *out,
                              bake_error *error);

/* The bytes belong to the document. A meshopt-compressed view is decoded. */
bake_status load_buffer(gltf_document *document, uint32_t index, bake_bytes *out, bake_error *error);
bake_status load_view(gltf_document *document, const cJSON *reference, bake_bytes *out, bake_error *error);

/* Whether the buffer has data, which a meshopt fallback buffer need not. */
bool has_buffer_data(const gltf_document *document, uint32_t index);

/* Returns the view's meshopt extension object, or nullptr. */
cJSON *get_meshopt_extension(const cJSON *view);

static inline cJSON *gltf_get_extension(const cJSON *object, const char *name) {
    return json_get(json_get(object, "extensions"), name);
}

/* Returns the object of the extension `name` in `owner`, which it adds if needed, and lists the extension as used in
 * `root`. */
cJSON *gltf_use_extension(cJSON *root, cJSON *owner, const char *name);

/* Deletes the extension from `owner`, and its `extensions` object if that becomes empty. */
void gltf_remove_extension(cJSON *owner, const char *name);

/* Returns the text of the metadata within a GLB file, or nullptr data if it has none. */
bake_bytes glb_locate_metadata(bake_bytes bytes);
