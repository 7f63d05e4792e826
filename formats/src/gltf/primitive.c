#include "gltf/primitive.h"

#include "core/status.h"
#include "gltf/accessor.h"
#include "gltf/glb_layout.h"
#include "math/scalar.h"

#include <stdlib.h>
#include <string.h>

constexpr int MODE_TRIANGLES = 4;
constexpr int MODE_STRIP = 5;
constexpr int MODE_FAN = 6;

bool has_triangle_mode(const cJSON *primitive) {
    const double mode = json_get_number(primitive, "mode", MODE_TRIANGLES);
    return mode >= MODE_TRIANGLES && mode <= MODE_FAN;
}

static bake_status open_draco(gltf_primitive *primitive, const cJSON *extension, bake_error *error) {
    bake_bytes encoded;
    TRY(load_view(primitive->document, json_get(extension, "bufferView"), &encoded, error));
    TRY(decode_draco_mesh(encoded, &primitive->draco, &primitive->vertex_count, &primitive->triangle_count, error));
    primitive->indices = allocate_array(primitive->triangle_count, 3 * sizeof(uint32_t));
    if (!primitive->indices) return set_memory_error(error);
    copy_draco_indices(primitive->draco, primitive->indices);
    return BAKE_OK;
}

static bake_status read_triangles(gltf_primitive *primitive, bake_error *error) {
    const cJSON *reference = json_get(primitive->json, "indices");
    const double mode = json_get_number(primitive->json, "mode", MODE_TRIANGLES);
    accessor_info info = {.count = primitive->vertex_count};
    if (reference) {
        TRY(open_accessor(primitive->document, reference, &info, error));
        TRY(read_accessor_indices(primitive->document, &info, &primitive->indices, error));
    }
    primitive->triangle_count = mode == MODE_TRIANGLES ? info.count / 3 : max_u32(info.count, 2) - 2;
    if (reference && mode == MODE_TRIANGLES) return BAKE_OK;
    uint32_t *sequence = primitive->indices, *corners = allocate_array(primitive->triangle_count, 3 * sizeof(uint32_t));
    primitive->indices = corners;
    for (uint32_t i = 0; corners && i < primitive->triangle_count; i++) {
        const uint32_t list[3] = {3 * i, 3 * i + 1, 3 * i + 2}, strip[3] = {i, i + 1 + i % 2, i + 2 - i % 2},
                       fan[3] = {i + 1, i + 2, 0};
        const uint32_t *positions = mode == MODE_TRIANGLES ? list : mode == MODE_STRIP ? strip : fan;
        for (int k = 0; k < 3; k++) *corners++ = sequence ? sequence[positions[k]] : positions[k];
    }
    free(sequence);
    return primitive->indices ? BAKE_OK : set_memory_error(error);
}

/* Some exporters give all primitives one large vertex array. Reading all of it for each would take quadratic time. */
static bake_status compact_vertices(gltf_primitive *primitive, bake_error *error) {
    const size_t corner_count = (size_t)3 * primitive->triangle_count;
    uint32_t *ids = primitive->vertex_ids = allocate_array(corner_count, sizeof *ids), count = 0;
    if (!ids) return set_memory_error(error);
    memcpy(ids, primitive->indices, corner_count * sizeof *ids);
    qsort(ids, corner_count, sizeof *ids, compare_u32);
    for (size_t i = 0; i < corner_count; i++)
        if (count == 0 || ids[i] != ids[count - 1]) ids[count++] = ids[i];
    for (uint32_t *index = primitive->indices; index < primitive->indices + corner_count; index++)
        *index = (uint32_t)((uint32_t *)bsearch(index, ids, count, sizeof *ids, compare_u32) - ids);
    primitive->vertex_count = count;
    return BAKE_OK;
}

bake_status open_primitive(gltf_document *document, const cJSON *json, gltf_primitive *out, bake_error *error) {
    constexpr uint32_t MIN_COMPACTED_COUNT = 256;
    *out = (gltf_primitive){.document = document, .json = json};
    const cJSON *position = json_get(json_get(json, "attributes"), "POSITION"),
                *draco = gltf_get_extension(json, GLTF_DRACO);
    if (!position || !has_triangle_mode(json)) return BAKE_OK;
    accessor_info info;
    TRY(open_accessor(document, position, &info, error));
    out->vertex_count = info.count;
    TRY(draco ? open_draco(out, draco, error) : read_triangles(out, error));
    for (size_t i = 0; i < (size_t)3 * out->triangle_count; i++)
        if (out->indices[i] >= out->vertex_count)
            return set_error(error, BAKE_ERROR_DATA,
                             "triangle %zu: vertex index %u is out of range (the vertex count is %u)", i / 3,
                             out->indices[i], out->vertex_count);
    const bool is_sparse =
        !draco && out->vertex_count > MIN_COMPACTED_COUNT && out->vertex_count / 4 > out->triangle_count;
    return is_sparse ? compact_vertices(out, error) : BAKE_OK;
}

void close_primitive(gltf_primitive *primitive) {
    free(primitive->indices);
    free(primitive->vertex_ids);
    free_draco_mesh(primitive->draco);
    *primitive = (gltf_primitive){};
}

bake_status read_attribute(const gltf_primitive *primitive, const cJSON *attributes, const char *name,
                           vertex_attribute *out, bake_error *error) {
    *out = (vertex_attribute){};
    if (!json_get(attributes, name)) return BAKE_OK;
    accessor_info info;
    TRY(open_accessor(primitive->document, json_get(attributes, name), &info, error));
    if (info.width > 4) return set_error(error, BAKE_ERROR_DATA, "the attribute %s is a matrix", name);
    *out = (vertex_attribute){nullptr, info.width, info.component_type != GLB_FLOAT && !info.is_normalized};
    size_t id;
    if (!primitive->draco || attributes != json_get(primitive->json, "attributes") ||
        !json_read_count(json_get(json_get(gltf_get_extension(primitive->json, GLTF_DRACO), "attributes"), name), &id))
        return read_accessor_floats(primitive->document, &info, primitive->vertex_ids, primitive->vertex_count,
                                    &out->values, error);
    out->values = allocate_array(primitive->vertex_count, info.width * sizeof(float));
    if (!out->values) return set_memory_error(error);
    if (!copy_draco_attribute(primitive->draco, (uint32_t)id, info.width, out->values))
        return set_error(error, BAKE_ERROR_DATA, "its Draco data lacks the attribute %s", name);
    normalize_components(&info, out->values, (size_t)primitive->vertex_count * info.width);
    return BAKE_OK;
}
