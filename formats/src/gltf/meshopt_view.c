#include "gltf/meshopt_view.h"

#include "core/memory.h"
#include "core/status.h"
#include "io/bytes.h"
#include "io/json.h"

#include <meshoptimizer.h>
#include <stdlib.h>
#include <string.h>

typedef int decode_fn(void *destination, size_t count, size_t stride, const unsigned char *source, size_t size);
typedef void filter_fn(void *values, size_t count, size_t stride);

/* Returns nullptr for parameters that the library would assert on. */
static decode_fn *select_decoder(const char *mode, size_t count, size_t stride) {
    const bool is_index_stride = stride == 2 || stride == 4;
    if (strcmp(mode, "ATTRIBUTES") == 0 && stride > 0 && stride <= 256 && stride % 4 == 0)
        return meshopt_decodeVertexBuffer;
    if (strcmp(mode, "TRIANGLES") == 0 && is_index_stride && count % 3 == 0) return meshopt_decodeIndexBuffer;
    return strcmp(mode, "INDICES") == 0 && is_index_stride ? meshopt_decodeIndexSequence : nullptr;
}

static filter_fn *select_filter(const char *name, size_t stride) {
    if (strcmp(name, "OCTAHEDRAL") == 0 && (stride == 4 || stride == 8)) return meshopt_decodeFilterOct;
    if (strcmp(name, "QUATERNION") == 0 && stride == 8) return meshopt_decodeFilterQuat;
#if MESHOPTIMIZER_VERSION >= 250
    if (strcmp(name, "COLOR") == 0 && (stride == 4 || stride == 8)) return meshopt_decodeFilterColor;
#endif
    return strcmp(name, "EXPONENTIAL") == 0 && stride % 4 == 0 ? meshopt_decodeFilterExp : nullptr;
}

bake_status decode_meshopt_view(const cJSON *extension, bake_bytes encoded, bake_bytes *out, bake_error *error) {
    constexpr size_t MAX_RATIO = 1024; /* Of version 1 of the vertex codec, on constant data. */
    const char *mode = json_get_string(extension, "mode"), *filter_name = json_get_string(extension, "filter");
    const bool has_filter = *filter_name && strcmp(filter_name, "NONE") != 0;
    size_t count, stride;
    json_read_count(json_get(extension, "count"), &count);
    json_read_count(json_get(extension, "byteStride"), &stride);
    if (MESHOPTIMIZER_VERSION < 250 && (starts_with(encoded, "\xa1") || strcmp(filter_name, "COLOR") == 0))
        return set_error(error, BAKE_ERROR_DATA,
                         "it uses the newer codec of KHR_meshopt_compression, which needs meshoptimizer 0.25; rebuild "
                         "bake with that, or export with EXT_meshopt_compression");
    decode_fn *decode = select_decoder(mode, count, stride);
    filter_fn *filter = select_filter(filter_name, stride);
    if (!decode || (has_filter && !filter) || count * stride / MAX_RATIO > encoded.size)
        return set_error(error, BAKE_ERROR_DATA,
                         "invalid meshopt parameters: mode '%s', filter '%s', count %zu, byteStride %zu", mode,
                         filter_name, count, stride);
    uint8_t *data = allocate_array(count, stride);
    if (!data) return set_memory_error(error);
    if (decode(data, count, stride, encoded.data, encoded.size) != 0) {
        free(data);
        return set_error(error, BAKE_ERROR_DATA, "a meshopt-compressed buffer view is corrupt");
    }
    if (filter) filter(data, count, stride);
    *out = (bake_bytes){data, count * stride};
    return BAKE_OK;
}
