#include "product/constant_light.h"

#include "core/memory.h"
#include "core/status.h"
#include "gltf/baked_data.h"
#include "io/json.h"
#include "mesh/mesh_reader.h"

void write_constant_light(mesh_writer *writer, const bake_vec3 *constant_light) {
    for (uint32_t i = 0; constant_light && i < writer->surface->part_count; i++)
        add_vertex_values(writer, &writer->primitives[i], json_get(writer->primitives[i].json, "attributes"),
                          CONSTANT_LIGHT_ATTRIBUTE, vector_attribute, 1, constant_light);
}

static const cJSON *get_accessor_reference(const baked_primitive *primitive) {
    return json_get(json_get(primitive->json, "attributes"), CONSTANT_LIGHT_ATTRIBUTE);
}

bake_status read_constant_light(gltf_document *document, const bake_surface *surface, const baked_primitive *primitives,
                                bake_vec3 **out, bake_error *error) {
    if (!get_accessor_reference(primitives)) return BAKE_OK;
    *out = allocate_array(surface->vertex_count, sizeof **out);
    if (!*out) return set_memory_error(error);
    for (uint32_t i = 0; i < surface->part_count; i++)
        TRY(read_vertex_values(document, &primitives[i], get_accessor_reference(&primitives[i]), vector_attribute, 1,
                               *out, error));
    return BAKE_OK;
}

void serialize_constant_light(shard_stream *stream, const bake_surface *surface, bake_vec3 **constant_light) {
    uint8_t is_present = *constant_light != nullptr;
    SERIALIZE(stream, is_present);
    if (is_present) serialize_sparse_array(stream, constant_light, surface->vertex_count, sizeof **constant_light);
}
