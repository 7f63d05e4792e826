/* Reads accessors of any component type: interleaved, normalized or sparse. */
#pragma once
#include "gltf/document.h"
#include "gltf/glb_layout.h"

typedef struct strided_array {
    const uint8_t *data; /* nullptr stands for zeros. */
    size_t stride;
} strided_array;

typedef struct accessor_info {
    const cJSON *json;
    uint32_t index, count, component_type;
    uint32_t width; /* Components per element. */
    bool is_normalized;
    strided_array elements;
} accessor_info;

/* Validates the accessor, and checks its count against its buffer view. */
bake_status open_accessor(gltf_document *document, const cJSON *reference, accessor_info *out, bake_error *error);

/* Reads info->width floats for each of `count` elements: those in `ids`, which ascend, or the first `count` if that is
 * nullptr. The caller frees `*out` even on failure. */
bake_status read_accessor_floats(gltf_document *document, const accessor_info *info, const uint32_t *ids, size_t count,
                                 float **out, bake_error *error);

/* Reads a scalar accessor of unsigned integers. The caller frees `*out` even on failure. */
bake_status read_accessor_indices(gltf_document *document, const accessor_info *info, uint32_t **out,
                                  bake_error *error);

/* Applies the accessor's normalization, if it has any, to raw component values. */
void normalize_components(const accessor_info *info, float *values, size_t count);

/* For the arrays that bake writes: returns the bytes of a tightly packed accessor, or nullptr data if it is missing or
 * has another layout. */
bake_bytes get_packed_array(gltf_document *document, const cJSON *reference, glb_layout layout);

/* Copies such an accessor, which must have `count` elements and no NaN or infinity, to new memory that the caller frees
 * even on failure. */
bake_status load_packed_array(gltf_document *document, const cJSON *reference, glb_layout layout, size_t count,
                              void **out, bake_error *error);
