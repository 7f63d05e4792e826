#include "gltf/baked_data.h"

#include "core/status.h"
#include "gltf/glb_layout.h"
#include "gltf/primitive.h"
#include "io/bytes.h"

#include <stdlib.h>

static const char *const baked_attributes[] = {OCCLUSION_ATTRIBUTE, BENT_NORMAL_ATTRIBUTE, CONSTANT_LIGHT_ATTRIBUTE};

void rename_attribute(const cJSON *primitive, const char *from, const char *to) {
    cJSON *const maps[] = {json_get(primitive, "attributes"),
                           json_get(gltf_get_extension(primitive, GLTF_DRACO), "attributes")};
    for (int i = 0; i < 2; i++) json_set(maps[i], to, cJSON_DetachItemFromObjectCaseSensitive(maps[i], from));
}

void restore_source_colors(const gltf_document *document) {
    const cJSON *metadata = gltf_get_extension(document->json, GLB_EXTENSION);
    for (uint32_t i = 0; json_get(metadata, "color_scale") && i < document->counts[GLTF_MESHES]; i++) {
        cJSON *primitive;
        cJSON_ArrayForEach(primitive, json_get(document->items[GLTF_MESHES][i], "primitives")) {
            if (!json_get(json_get(primitive, "attributes"), OCCLUSION_ATTRIBUTE)) continue;
            rename_attribute(primitive, SOURCE_COLOR_ATTRIBUTE, "COLOR_0");
            const cJSON *material = json_get(gltf_get_extension(primitive, GLB_EXTENSION), SOURCE_MATERIAL_KEY);
            if (material)
                json_set(primitive, "material", cJSON_IsNumber(material) ? cJSON_Duplicate(material, false) : nullptr);
        }
    }
}

static void mark_accessor(const gltf_document *document, const cJSON *reference, bool *is_baked) {
    const uint32_t index = gltf_get_index(document, GLTF_ACCESSORS, reference);
    if (index != GLTF_NONE) is_baked[index] = true;
}

bake_status count_source_accessors(const gltf_document *document, uint32_t *out, bake_error *error) {
    const cJSON *metadata = gltf_get_extension(document->json, GLB_EXTENSION), *item;
    *out = document->counts[GLTF_ACCESSORS];
    if (!metadata) return BAKE_OK;
    bool *is_baked = allocate_array(*out, sizeof *is_baked);
    if (!is_baked) return set_memory_error(error);
    cJSON_ArrayForEach(item, json_get(metadata, "accessors")) mark_accessor(document, item, is_baked);
    for (uint32_t i = 0; i < document->counts[GLTF_MESHES]; i++) {
        cJSON_ArrayForEach(item, json_get(document->items[GLTF_MESHES][i], "primitives")) {
            const cJSON *attributes = json_get(item, "attributes"),
                        *extension = gltf_get_extension(item, GLB_EXTENSION);
            for (size_t k = 0; k < sizeof baked_attributes / sizeof *baked_attributes; k++)
                mark_accessor(document, json_get(attributes, baked_attributes[k]), is_baked);
            if (json_get(metadata, "color_scale") && json_get(attributes, OCCLUSION_ATTRIBUTE))
                mark_accessor(document, json_get(attributes, "COLOR_0"), is_baked);
            mark_accessor(document, json_get(extension, "rows"), is_baked);
            mark_accessor(document, json_get(extension, "transfer"), is_baked);
        }
    }
    while (*out > 0 && is_baked[*out - 1]) --*out;
    free(is_baked);
    return BAKE_OK;
}

/* Stops where the last accessor does not own the last view and the last bytes, as after another program has rearranged
 * the file. */
static void remove_last_accessors(const gltf_document *document, uint32_t remaining_count) {
    if (document->counts[GLTF_BUFFERS] == 0) return;
    cJSON *buffer = document->items[GLTF_BUFFERS][0];
    for (uint32_t count = document->counts[GLTF_ACCESSORS], view_count = document->counts[GLTF_VIEWS];
         count > remaining_count && view_count > 0;) {
        cJSON *accessor = document->items[GLTF_ACCESSORS][--count], *view = document->items[GLTF_VIEWS][--view_count];
        size_t offset, size;
        json_read_count(json_get(view, "byteOffset"), &offset);
        json_read_count(json_get(view, "byteLength"), &size);
        if (json_get_number(accessor, "bufferView", -1) != view_count || json_get(accessor, "byteOffset") ||
            json_get(view, "byteStride") || json_get_number(view, "buffer", -1) != 0 ||
            (double)align_up(offset + size, 4) != json_get_number(buffer, "byteLength", 0))
            return;
        json_set_number(buffer, "byteLength", (double)offset);
        cJSON_Delete(cJSON_DetachItemViaPointer(json_get(document->json, "accessors"), accessor));
        cJSON_Delete(cJSON_DetachItemViaPointer(json_get(document->json, "bufferViews"), view));
    }
}

bake_status remove_baked_data(gltf_document *document, uint32_t source_accessor_count, bake_error *error) {
    if (!gltf_get_extension(document->json, GLB_EXTENSION)) return BAKE_OK;
    gltf_remove_extension(document->json, GLB_EXTENSION);
    for (uint32_t i = 0; i < document->counts[GLTF_MESHES]; i++) {
        cJSON *primitive;
        cJSON_ArrayForEach(primitive, json_get(document->items[GLTF_MESHES][i], "primitives")) {
            gltf_remove_extension(primitive, GLB_EXTENSION);
            for (size_t k = 0; k < sizeof baked_attributes / sizeof *baked_attributes; k++)
                json_set(json_get(primitive, "attributes"), baked_attributes[k], nullptr);
        }
    }
    remove_last_accessors(document, source_accessor_count);
    return index_document(document, error);
}
