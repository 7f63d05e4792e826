#include "gltf/document.h"

#include "core/status.h"
#include "gltf/glb_layout.h"
#include "gltf/meshopt_view.h"
#include "io/asset_path.h"
#include "io/bytes.h"

#include <stdlib.h>
#include <string.h>

static const char *const list_names[GLTF_LIST_COUNT] = {"accessors", "bufferViews", "buffers",  "images",
                                                        "materials", "meshes",      "nodes",    "samplers",
                                                        "scenes",    "skins",       "textures", "lights"};

/* Returns the chunk of `type` at `offset`, or nullptr data if it is not there. */
static bake_bytes get_chunk(bake_bytes bytes, size_t offset, uint32_t type) {
    uint32_t header[2];
    if (!read_at(bytes, offset, header, sizeof header) || header[1] != type) return (bake_bytes){};
    return slice_bytes(bytes, offset + sizeof header, header[0]);
}

bake_bytes glb_locate_metadata(bake_bytes bytes) {
    return json_locate_member(json_locate_member(get_chunk(bytes, GLB_HEADER_SIZE, GLB_JSON_CHUNK), "extensions"),
                              GLB_EXTENSION);
}

bake_status parse_document(bake_bytes bytes, gltf_document *document, bake_error *error) {
    bake_bytes text = bytes;
    if (detect_file_type(bytes) == FILE_GLB) {
        uint32_t header[3];
        if (!read_at(bytes, 0, header, sizeof header) || (header[1] == 2 && header[2] > bytes.size))
            return set_error(error, BAKE_ERROR_DATA, "the file is truncated");
        if (header[1] != 2)
            return set_error(error, BAKE_ERROR_DATA, "this is binary glTF %u; export it as glTF 2", header[1]);
        text = get_chunk(bytes, GLB_HEADER_SIZE, GLB_JSON_CHUNK);
        document->binary = get_chunk(bytes, GLB_HEADER_SIZE + GLB_CHUNK_HEADER_SIZE + text.size, GLB_BINARY_CHUNK);
    }
    document->json = json_parse(text);
    if (!cJSON_IsObject(document->json))
        return set_error(error, BAKE_ERROR_DATA, "its JSON is corrupt, truncated or not UTF-8");
    const cJSON *asset = json_get(document->json, "asset");
    const char *version = json_get_string(asset, "version"), *min_version = json_get_string(asset, "minVersion");
    if ((*version && version[0] != '2') || cJSON_IsObject(json_get(document->json, "meshes")))
        return set_error(error, BAKE_ERROR_DATA, "this is glTF %.8s; export it as glTF 2", *version ? version : "1");
    if (*min_version && strcmp(min_version, "2.0") != 0)
        return set_error(error, BAKE_ERROR_DATA, "its asset.minVersion is %.8s, and bake reads glTF 2.0", min_version);
    return index_document(document, error);
}

bake_status index_document(gltf_document *document, bake_error *error) {
    for (gltf_list list = 0; list < GLTF_LIST_COUNT; list++) {
        const cJSON *owner =
            list == GLTF_LIGHTS ? gltf_get_extension(document->json, GLTF_PUNCTUAL_LIGHTS) : document->json;
        const cJSON *array = json_get(owner, list_names[list]);
        free(document->items[list]);
        document->counts[list] = 0;
        document->items[list] = allocate_array((size_t)cJSON_GetArraySize(array), sizeof(cJSON *));
        if (!document->items[list]) return set_memory_error(error);
        cJSON *item;
        cJSON_ArrayForEach(item, array) {
            if (!cJSON_IsArray(array) || !cJSON_IsObject(item))
                return set_error(error, BAKE_ERROR_DATA, "`%s` must be an array of objects", list_names[list]);
            document->items[list][document->counts[list]++] = item;
        }
    }
    if (!document->buffers) document->buffers = allocate_array(document->counts[GLTF_BUFFERS], sizeof(bake_bytes));
    if (!document->buffers) return set_memory_error(error);
    while (document->views.count < document->counts[GLTF_VIEWS])
        if (!append_item(&document->views, &(bake_bytes){}, sizeof(bake_bytes))) return set_memory_error(error);
    return BAKE_OK;
}

gltf_appender create_appender(cJSON *root, gltf_list list) {
    return (gltf_appender){root, list, json_get(root, list_names[list]),
                           (uint32_t)cJSON_GetArraySize(json_get(root, list_names[list]))};
}

uint32_t append_to_list(gltf_appender *appender, cJSON *item) {
    if (!appender->array) appender->array = json_ensure_array(appender->root, list_names[appender->list]);
    if (!cJSON_AddItemToArray(appender->array, item)) cJSON_Delete(item);
    return appender->count++;
}

void free_document(gltf_document *document) {
    for (uint32_t i = 0; document->buffers && i < document->counts[GLTF_BUFFERS]; i++) free(document->buffers[i].data);
    for (size_t i = 0; i < document->views.count; i++) free(((bake_bytes *)document->views.items)[i].data);
    for (gltf_list list = 0; list < GLTF_LIST_COUNT; list++) free(document->items[list]);
    free(document->buffers);
    free(document->views.items);
    cJSON_Delete(document->json);
    *document = (gltf_document){};
}

uint32_t gltf_get_index(const gltf_document *document, gltf_list list, const cJSON *reference) {
    size_t index;
    return json_read_count(reference, &index) && index < document->counts[list] ? (uint32_t)index : GLTF_NONE;
}

cJSON *gltf_get_item(const gltf_document *document, gltf_list list, const cJSON *reference) {
    const uint32_t index = gltf_get_index(document, list, reference);
    return index == GLTF_NONE ? nullptr : document->items[list][index];
}

bake_status gltf_require_index(const gltf_document *document, gltf_list list, const cJSON *reference, uint32_t *out,
                               bake_error *error) {
    *out = gltf_get_index(document, list, reference);
    if (*out != GLTF_NONE) return BAKE_OK;
    set_error(error, BAKE_ERROR_DATA, "index %g is out of range for `%s`, which has %u items",
              cJSON_GetNumberValue(reference), list_names[list], document->counts[list]);
    return BAKE_ERROR_DATA;
}

static bake_status decode_data_uri(const char *uri, bake_bytes *out, bake_error *error) {
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/",
                      marker[] = ";base64,";
    const char *text = strstr(uri, marker);
    if (!text) return set_error(error, BAKE_ERROR_DATA, "a data URI is not in base64");
    text += strlen(marker);
    uint8_t values[256] = {}; /* 1 + each digit's value. */
    for (uint8_t i = 0; i < 64; i++) values[(uint8_t)alphabet[i]] = i + 1;
    *out = (bake_bytes){allocate_array(strlen(text) / 4 * 3 + 3, 1), 0};
    if (!out->data) return set_memory_error(error);
    for (uint32_t bits = 0, bit_count = 0; *text; text++) {
        if (!values[(uint8_t)*text]) continue;
        bits = bits << 6 | (values[(uint8_t)*text] - 1U);
        bit_count += 6;
        if (bit_count >= 8) out->data[out->size++] = (uint8_t)(bits >> (bit_count -= 8));
    }
    return BAKE_OK;
}

bake_status read_document_uri(const gltf_document *document, const char *uri, char path[PATH_MAX], bake_bytes *out,
                              bake_error *error) {
    *out = (bake_bytes){};
    path[0] = '\0';
    if (strncmp(uri, "data:", 5) == 0) return decode_data_uri(uri, out, error);
    if (!document->path) return set_error(error, BAKE_ERROR_DATA, "it refers to the external file %s", uri);
    find_asset_file(document->path, uri, !document->is_converted, document->context, path);
    return read_file_bytes(path, document->context, out, error);
}

bool has_buffer_data(const gltf_document *document, uint32_t index) {
    const cJSON *buffer = document->items[GLTF_BUFFERS][index];
    const char *uri = json_get_string(buffer, "uri");
    char path[PATH_MAX];
    if (!*uri) return index == 0 && document->binary.data;
    if (document->buffers[index].data || !cJSON_IsTrue(json_get(get_meshopt_extension(buffer), "fallback")))
        return true;
    return strncmp(uri, "data:", 5) == 0 ||
           (document->path && find_asset_file(document->path, uri, true, &(io_context){}, path));
}

bake_status load_buffer(gltf_document *document, uint32_t index, bake_bytes *out, bake_error *error) {
    const cJSON *buffer = document->items[GLTF_BUFFERS][index];
    const char *uri = json_get_string(buffer, "uri");
    if (*uri && !document->buffers[index].data) {
        char path[PATH_MAX];
        const bake_status status = read_document_uri(document, uri, path, &document->buffers[index], error);
        if (status != BAKE_OK) return set_error(error, status, "buffer %s: %s", path, error ? error->message : "");
    }
    const bake_bytes bytes = *uri ? document->buffers[index] : index == 0 ? document->binary : (bake_bytes){};
    size_t size;
    json_read_count(json_get(buffer, "byteLength"), &size);
    *out = slice_bytes(bytes, 0, size);
    if (out->data) return BAKE_OK;
    return set_error(error, BAKE_ERROR_DATA, "buffer %u is truncated: it has %zu bytes, and its byteLength is %zu",
                     index, bytes.size, size);
}

/* `range` is a buffer view, or its meshopt extension. */
static bake_status load_range(gltf_document *document, const cJSON *range, bake_bytes *out, bake_error *error) {
    uint32_t buffer;
    size_t offset, size;
    TRY(gltf_require_index(document, GLTF_BUFFERS, json_get(range, "buffer"), &buffer, error));
    TRY(load_buffer(document, buffer, out, error));
    json_read_count(json_get(range, "byteOffset"), &offset);
    json_read_count(json_get(range, "byteLength"), &size);
    *out = slice_bytes(*out, offset, size);
    if (out->data) return BAKE_OK;
    return set_error(error, BAKE_ERROR_DATA, "a buffer view of %zu bytes at offset %zu exceeds buffer %u", size, offset,
                     buffer);
}

cJSON *get_meshopt_extension(const cJSON *view) {
    cJSON *extension = gltf_get_extension(view, "EXT_meshopt_compression");
    return extension ? extension : gltf_get_extension(view, "KHR_meshopt_compression");
}

bake_status load_view(gltf_document *document, const cJSON *reference, bake_bytes *out, bake_error *error) {
    uint32_t index;
    TRY(gltf_require_index(document, GLTF_VIEWS, reference, &index, error));
    const cJSON *view = document->items[GLTF_VIEWS][index], *meshopt = get_meshopt_extension(view);
    const uint32_t buffer = gltf_get_index(document, GLTF_BUFFERS, json_get(view, "buffer"));
    bake_bytes *decoded = (bake_bytes *)document->views.items + index;
    if (!decoded->data) {
        if (!meshopt || (buffer != GLTF_NONE && has_buffer_data(document, buffer)))
            return load_range(document, view, out, error);
        TRY(load_range(document, meshopt, out, error));
        TRY(decode_meshopt_view(meshopt, *out, decoded, error));
    }
    *out = *decoded;
    return BAKE_OK;
}

cJSON *gltf_use_extension(cJSON *root, cJSON *owner, const char *name) {
    cJSON *used = json_ensure_array(root, "extensionsUsed"), *entry = json_get_first(used);
    while (entry && !(cJSON_IsString(entry) && strcmp(entry->valuestring, name) == 0)) entry = entry->next;
    if (!entry) cJSON_AddItemToArray(used, cJSON_CreateString(name));
    return json_ensure_object(json_ensure_object(owner, "extensions"), name);
}

void gltf_remove_extension(cJSON *owner, const char *name) {
    cJSON *extensions = json_get(owner, "extensions");
    json_set(extensions, name, nullptr);
    if (extensions && !extensions->child) json_set(owner, "extensions", nullptr);
}
