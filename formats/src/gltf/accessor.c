#include "gltf/accessor.h"

#include "core/status.h"
#include "io/bytes.h"
#include "math/scalar.h"

#include <stdlib.h>
#include <string.h>

/* An accessor without a buffer view takes no space in the file, so its size needs a limit of its own. */
constexpr uint32_t MAX_IMPLICIT_COUNT = 1U << 26;

/* `range` has a bufferView and a byteOffset: it is an accessor, or the indices or values of a sparse one. */
static bake_status locate_elements(gltf_document *document, const accessor_info *info, const cJSON *range, size_t count,
                                   size_t element_size, strided_array *out, bake_error *error) {
    const cJSON *view = json_get(range, "bufferView");
    bake_bytes bytes;
    size_t offset;
    TRY(load_view(document, view, &bytes, error));
    json_read_count(json_get(range, "byteOffset"), &offset);
    json_read_count(json_get(gltf_get_item(document, GLTF_VIEWS, view), "byteStride"), &out->stride);
    if (out->stride == 0) out->stride = element_size;
    out->data = slice_bytes(bytes, offset, count ? (count - 1) * out->stride + element_size : 0).data;
    if (out->data && out->stride >= element_size) return BAKE_OK;
    set_error(error, BAKE_ERROR_DATA, "accessor %u exceeds its buffer view or its byteStride", info->index);
    return BAKE_ERROR_DATA;
}

bake_status open_accessor(gltf_document *document, const cJSON *reference, accessor_info *out, bake_error *error) {
    static const char *const type_names[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT4"};
    *out = (accessor_info){};
    TRY(gltf_require_index(document, GLTF_ACCESSORS, reference, &out->index, error));
    out->json = document->items[GLTF_ACCESSORS][out->index];
    size_t count, component_type;
    uint32_t type;
    if (!json_read_count(json_get(out->json, "count"), &count) ||
        !json_read_choice(json_get(out->json, "type"), type_names, 5, &type) ||
        !json_read_count(json_get(out->json, "componentType"), &component_type) || component_type < GLB_BYTE ||
        component_type > GLB_FLOAT || (count > MAX_IMPLICIT_COUNT && !json_get(out->json, "bufferView"))) {
        set_error(error, BAKE_ERROR_DATA, "accessor %u has an invalid count, type or componentType", out->index);
        return BAKE_ERROR_DATA;
    }
    out->count = (uint32_t)count;
    out->component_type = (uint32_t)component_type;
    out->width = type == 4 ? 16 : type + 1;
    out->is_normalized = cJSON_IsTrue(json_get(out->json, "normalized"));
    if (!json_get(out->json, "bufferView")) return BAKE_OK;
    return locate_elements(document, out, out->json, count, out->width * get_component_size(out->component_type),
                           &out->elements, error);
}

static inline uint32_t load_unsigned(const uint8_t *bytes, size_t size) {
    if (size == 1) return bytes[0];
    if (size == 2) return bytes[0] | (uint32_t)bytes[1] << 8;
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

/* Writes 32-bit words: floats if `as_float`, and otherwise unsigned integers. */
static inline void convert_element(const accessor_info *info, const uint8_t *element, bool as_float, uint8_t *out) {
    const size_t size = get_component_size(info->component_type);
    for (size_t i = 0; i < info->width; i++, out += 4) {
        const uint32_t bits = load_unsigned(element + i * size, size);
        const float value = info->component_type == GLB_BYTE    ? (float)(int8_t)bits
                            : info->component_type == GLB_SHORT ? (float)(int16_t)bits
                                                                : (float)bits;
        memcpy(out, as_float && info->component_type != GLB_FLOAT ? (const void *)&value : &bits, 4);
    }
}

static bake_status apply_sparse_values(gltf_document *document, const accessor_info *info, const uint32_t *ids,
                                       size_t count, bool as_float, uint8_t *out, bake_error *error) {
    const cJSON *sparse = json_get(info->json, "sparse");
    size_t sparse_count, index_type;
    if (!json_read_count(json_get(sparse, "count"), &sparse_count)) return BAKE_OK;
    json_read_count(json_get(json_get(sparse, "indices"), "componentType"), &index_type);
    const size_t index_size = get_component_size((uint32_t)index_type);
    strided_array indices, values;
    TRY(locate_elements(document, info, json_get(sparse, "indices"), sparse_count, index_size, &indices, error));
    TRY(locate_elements(document, info, json_get(sparse, "values"), sparse_count,
                        info->width * get_component_size(info->component_type), &values, error));
    for (size_t i = 0; i < sparse_count; i++) {
        const uint32_t id = load_unsigned(indices.data + i * indices.stride, index_size);
        if (id >= info->count)
            return set_error(error, BAKE_ERROR_DATA, "accessor %u: sparse index %u is out of range (count is %u)",
                             info->index, id, info->count);
        const uint32_t *found = ids ? bsearch(&id, ids, count, sizeof id, compare_u32) : nullptr;
        const size_t target = !ids ? id : found ? (size_t)(found - ids) : count;
        if (target < count)
            convert_element(info, values.data + i * values.stride, as_float, out + target * info->width * 4);
    }
    return BAKE_OK;
}

static bake_status read_words(gltf_document *document, const accessor_info *info, const uint32_t *ids, size_t count,
                              bool as_float, void **out, bake_error *error) {
    *out = nullptr;
    const size_t required_count = ids && count ? ids[count - 1] + (size_t)1 : count,
                 word_size = (size_t)info->width * 4;
    if (required_count > info->count)
        return set_error(error, BAKE_ERROR_DATA, "accessor %u has %u elements, expected at least %zu", info->index,
                         info->count, required_count);
    const strided_array elements = info->elements;
    uint8_t *words = *out = allocate_array(count, word_size);
    if (!words) return set_memory_error(error);
    for (size_t i = 0; elements.data && i < count; i++)
        convert_element(info, elements.data + (ids ? ids[i] : i) * elements.stride, as_float, words + i * word_size);
    return apply_sparse_values(document, info, ids, count, as_float, words, error);
}

void normalize_components(const accessor_info *info, float *values, size_t count) {
    static const float maxima[] = {INT8_MAX, UINT8_MAX, INT16_MAX, UINT16_MAX};
    if (!info->is_normalized || info->component_type > GLB_USHORT) return;
    const float maximum = maxima[info->component_type - GLB_BYTE];
    for (size_t i = 0; i < count; i++) values[i] = bake_maxf(values[i] / maximum, -1);
}

bake_status read_accessor_floats(gltf_document *document, const accessor_info *info, const uint32_t *ids, size_t count,
                                 float **out, bake_error *error) {
    void *words;
    const bake_status status = read_words(document, info, ids, count, true, &words, error);
    *out = words;
    if (status == BAKE_OK) normalize_components(info, *out, count * info->width);
    return status;
}

bake_status read_accessor_indices(gltf_document *document, const accessor_info *info, uint32_t **out,
                                  bake_error *error) {
    void *words = nullptr;
    const bake_status status =
        info->width == 1 && info->component_type != GLB_FLOAT
            ? read_words(document, info, nullptr, info->count, false, &words, error)
            : set_error(error, BAKE_ERROR_DATA, "accessor %u must hold scalar integers", info->index);
    *out = words;
    return status;
}

bake_bytes get_packed_array(gltf_document *document, const cJSON *reference, glb_layout layout) {
    accessor_info info;
    const size_t size = get_element_size(layout);
    if (open_accessor(document, reference, &info, nullptr) != BAKE_OK || info.width != layout.width ||
        info.component_type != layout.component_type || info.elements.stride != size)
        return (bake_bytes){};
    return (bake_bytes){(uint8_t *)info.elements.data, info.count * size};
}

bake_status load_packed_array(gltf_document *document, const cJSON *reference, glb_layout layout, size_t count,
                              void **out, bake_error *error) {
    const bake_bytes bytes = get_packed_array(document, reference, layout);
    if (!bytes.data || bytes.size / get_element_size(layout) != count)
        return set_corrupt_error(error, "an array is missing");
    *out = allocate_array(bytes.size, 1);
    if (!*out) return set_memory_error(error);
    memcpy(*out, bytes.data, bytes.size);
    return layout.component_type != GLB_FLOAT || are_finite(*out, count * layout.width)
               ? BAKE_OK
               : set_corrupt_error(error, "an array has NaN or infinity");
}
