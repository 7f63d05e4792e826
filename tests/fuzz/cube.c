/* Reads a DDS, KTX1 or KTX2 texture from another program. */
#include "container/container_registry.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const bake_bytes bytes = {(uint8_t *)data, size};
    const container *kind = find_container(detect_file_type(bytes));
    if (!can_store_cubes(kind)) return 0;
    texture_file content = {};
    bake_error error;
    kind->read(bytes, &content, &error);
    bake_texture_free(&content.texture);
    cJSON_Delete(content.metadata);
    return 0;
}
