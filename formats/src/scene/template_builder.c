#include "scene/template_builder.h"

#include "core/status.h"
#include "io/bytes.h"

#include <string.h>

bake_status append_binary(template_builder *builder, bake_bytes bytes, size_t *offset, bake_error *error) {
    dynamic_array *binary = &builder->binary;
    const size_t padded_size = align_up(bytes.size, 4);
    *offset = binary->count;
    if (padded_size > UINT32_MAX - binary->count)
        return set_error(error, BAKE_ERROR_DATA, "its buffers and images exceed the 4 GB that a GLB holds");
    if (!reserve_items(binary, padded_size, 1)) return set_memory_error(error);
    uint8_t *target = (uint8_t *)binary->items + binary->count;
    memcpy(target, bytes.data, bytes.size);
    memset(target + bytes.size, 0, padded_size - bytes.size);
    binary->count += padded_size;
    return BAKE_OK;
}

const char *get_image_mime_type(bake_bytes file) {
    static const char *const mime_types[FILE_TYPE_COUNT] = {
        [FILE_PNG] = "image/png",   [FILE_JPEG] = "image/jpeg", [FILE_WEBP] = "image/webp",
        [FILE_AVIF] = "image/avif", [FILE_KTX2] = "image/ktx2", [FILE_DDS] = "image/vnd-ms.dds"};
    return mime_types[detect_file_type(file)];
}

bake_status embed_image(template_builder *builder, bake_bytes file, cJSON *image, bake_error *error) {
    size_t offset;
    TRY(append_binary(builder, file, &offset, error));
    cJSON *view = cJSON_CreateObject();
    json_set_number(view, "buffer", 0);
    json_set_number(view, "byteOffset", (double)offset);
    json_set_number(view, "byteLength", (double)file.size);
    json_set(image, "uri", nullptr);
    json_set_number(image, "bufferView", append_to_list(&builder->lists[GLTF_VIEWS], view));
    json_set(image, "mimeType", cJSON_CreateString(get_image_mime_type(file)));
    return BAKE_OK;
}
