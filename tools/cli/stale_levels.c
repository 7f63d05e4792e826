#include "cli/stale_levels.h"

#include <bake/cube.h>

#include "cli/messages.h"
#include "cli/path_list.h"
#include "cli/platform.h"
#include "container/image_containers.h"
#include "io/checksum.h"
#include "io/json.h"
#include "io/path.h"
#include "product/cube_product.h"

#include <stdlib.h>
#include <string.h>

static bool has_text(const cJSON *object, const char *key, const char *expected) {
    const char *text = cJSON_GetStringValue(json_get(object, key));
    return text && strcmp(text, expected) == 0;
}

/* Returns nullptr unless the file is an unmodified image of that level. */
static cJSON *read_level_metadata(const char *path, uint32_t level) {
    if (!get_file_status(path).is_regular) return nullptr;
    bake_bytes bytes;
    if (read_file_bytes(path, &(io_context){}, &bytes, nullptr) == BAKE_ERROR_MEMORY) cli_fail("out of memory");
    const bake_bytes text = detect_file_type(bytes) == FILE_EXR ? container_exr.locate_metadata(bytes) : (bake_bytes){};
    cJSON *metadata = text.data ? json_parse(text) : nullptr;
    const bool is_valid = has_text(metadata, "kind", cube_image_product.name) &&
                          cJSON_GetNumberValue(json_get(metadata, "level")) == level &&
                          !has_text(metadata, CHECKSUM_KEY, CHECKSUM_BLANK) &&
                          verify_checksum(bytes, text, nullptr) == BAKE_OK;
    free(bytes.data);
    if (is_valid) return metadata;
    cJSON_Delete(metadata);
    return nullptr;
}

/* Returns the metadata of the highest, and so the smallest, valid level below `end_level` that an output replaces. */
static cJSON *read_replaced_metadata(const char *base_path, uint32_t end_level, const path_list *outputs) {
    cJSON *metadata = nullptr;
    for (uint32_t level = end_level; level-- > 0 && !metadata;) {
        char *path = require_allocation(make_level_path(base_path, level));
        if (contains_file(outputs, path)) metadata = read_level_metadata(path, level);
        free(path);
    }
    return metadata;
}

/* The settings include `set`, the checksum of the whole chain's texels. */
static bool is_same_chain(const cJSON *first, const cJSON *second) {
    return cJSON_Compare(json_get(first, "settings"), json_get(second, "settings"), true) &&
           cJSON_Compare(json_get(first, "picture"), json_get(second, "picture"), true);
}

static void add_stale_levels(const char *base_path, const path_list *outputs, path_list *stale_paths) {
    cJSON *replaced = nullptr;
    for (uint32_t level = 1; level < bake_full_level_count(BAKE_CUBE_MAX_SIZE); level++) {
        char *path = require_allocation(make_level_path(base_path, level));
        if (get_file_status(path).exists && !contains_file(outputs, path) && !contains_file(&cli.inputs, path)) {
            if (!replaced) replaced = read_replaced_metadata(base_path, level, outputs);
            cJSON *metadata = replaced ? read_level_metadata(path, level) : nullptr;
            if (is_same_chain(metadata, replaced)) add_unique_path(stale_paths, path);
            cJSON_Delete(metadata);
        }
        free(path);
    }
    cJSON_Delete(replaced);
}

path_list find_stale_levels(const path_list *outputs) {
    path_list stale_paths = {};
    for (size_t i = 0; i < outputs->count; i++)
        if (has_extension(outputs->items[i], ".exr")) add_stale_levels(outputs->items[i], outputs, &stale_paths);
    return stale_paths;
}
