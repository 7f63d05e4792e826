#include "adapter/document_builder.h"

#include "core/status.h"

#include <stdlib.h>

bake_status build_document(scene_adapter *adapter, bake_bytes bytes, document_builder *builder, bake_error *error) {
    gltf_document *document = builder->document;
    document->json = cJSON_CreateObject();
    document->is_converted = true;
    for (gltf_list list = 0; list < GLTF_LIST_COUNT; list++)
        builder->lists[list] = create_appender(document->json, list);
    builder->default_materials[0] = builder->default_materials[1] = GLTF_NONE;
    const bake_status status = adapter(bytes, builder, error);
    free_name_table(&builder->image_paths);
    free(builder->path_images.items);
    free(builder->is_textured.items);
    TRY(status);
    return builder->has_failed ? set_memory_error(error) : index_document(document, error);
}

cJSON *add_node(document_builder *builder, cJSON *parent, const char *name) {
    cJSON *node = cJSON_CreateObject();
    json_set(node, "name", json_create_text(name));
    const uint32_t index = append_to_list(&builder->lists[GLTF_NODES], node);
    if (parent) cJSON_AddItemToArray(json_ensure_array(parent, "children"), cJSON_CreateNumber(index));
    return node;
}

cJSON *add_mesh(document_builder *builder, cJSON *node) {
    cJSON *mesh = cJSON_CreateObject(), *primitives = cJSON_AddArrayToObject(mesh, "primitives");
    json_set_number(node, "mesh", append_to_list(&builder->lists[GLTF_MESHES], mesh));
    return primitives;
}

static cJSON *create_view_owner(document_builder *builder, bake_bytes bytes) {
    if (!bytes.data || !append_item(&builder->document->views, &bytes, sizeof bytes)) {
        free(bytes.data);
        builder->has_failed = true;
    }
    cJSON *owner = cJSON_CreateObject();
    json_set_number(owner, "bufferView", append_to_list(&builder->lists[GLTF_VIEWS], cJSON_CreateObject()));
    return owner;
}

void add_accessor(document_builder *builder, cJSON *parent, const char *key, glb_layout layout, void *values,
                  size_t count) {
    cJSON *accessor = create_view_owner(builder, (bake_bytes){values, count * get_element_size(layout)});
    json_set_number(accessor, "componentType", layout.component_type);
    json_set_number(accessor, "count", (double)count);
    cJSON_AddStringToObject(accessor, "type", get_type_name(layout));
    json_set_number(parent, key, append_to_list(&builder->lists[GLTF_ACCESSORS], accessor));
}

uint32_t add_image_file(document_builder *builder, const char *path) {
    const uint32_t id = intern_name(&builder->image_paths, path);
    if (id < builder->path_images.count) return ((uint32_t *)builder->path_images.items)[id];
    cJSON *image = cJSON_CreateObject();
    cJSON_AddStringToObject(image, "uri", path);
    const uint32_t index = append_to_list(&builder->lists[GLTF_IMAGES], image);
    builder->has_failed |= id == NAME_NOT_FOUND || !append_item(&builder->path_images, &index, sizeof index);
    return index;
}

uint32_t add_embedded_image(document_builder *builder, const char *name, bake_bytes file) {
    cJSON *image = create_view_owner(builder, file);
    cJSON_AddStringToObject(image, "name", name);
    return append_to_list(&builder->lists[GLTF_IMAGES], image);
}
