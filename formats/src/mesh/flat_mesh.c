#include "mesh/flat_mesh.h"

static void add_geometry(glb_writer *writer, const bake_surface *surface, const bake_part *part, cJSON *primitive) {
    const size_t first = part->first_vertex, count = part->vertex_count, index_count = (size_t)3 * part->triangle_count;
    cJSON *attributes = json_ensure_object(primitive, "attributes");
    glb_set_bounds(glb_add_array(writer, attributes, "POSITION", vector_attribute, surface->positions + first, count),
                   surface->positions + first, count);
    glb_add_array(writer, attributes, "NORMAL", vector_attribute, surface->normals + first, count);
    for (uint32_t set = 0; set < part->uv_set_count && set < 2; set++) {
        bake_uv *uvs = glb_allocate_array(writer, attributes, set ? "TEXCOORD_1" : "TEXCOORD_0", uv_attribute, count);
        for (size_t i = 0; uvs && i < count; i++) uvs[i] = surface->paints[first + i].uvs[set];
    }
    bake_vec3 *colors =
        part->has_colors ? glb_allocate_array(writer, attributes, "COLOR_0", vector_attribute, count) : nullptr;
    for (size_t i = 0; colors && i < count; i++) colors[i] = surface->paints[first + i].color;
    uint32_t *indices = glb_allocate_array(writer, primitive, "indices", index_layout, index_count);
    for (size_t i = 0; indices && i < index_count; i++)
        indices[i] = surface->indices[(size_t)3 * part->first_triangle + i] - part->first_vertex;
}

void add_flat_meshes(glb_writer *writer, const mesh_template *mesh, const bake_surface *surface,
                     baked_primitive *primitives) {
    json_set_number(writer->json, "scene", 0);
    cJSON *roots = json_ensure_array(json_append_object(json_ensure_array(writer->json, "scenes")), "nodes");
    cJSON *nodes = json_ensure_array(writer->json, "nodes"), *meshes = json_ensure_array(writer->json, "meshes");
    for (uint32_t i = 0; i < surface->part_count; i++) {
        const bake_part *part = &surface->parts[i];
        cJSON_AddItemToArray(roots, cJSON_CreateNumber(i));
        cJSON *node = json_append_object(nodes);
        json_set(node, "name", json_create_text(part->name));
        json_set_number(node, "mesh", i);
        primitives[i].json = json_append_object(json_ensure_array(json_append_object(meshes), "primitives"));
        primitives[i].vertex_count = part->vertex_count;
        add_geometry(writer, surface, part, primitives[i].json);
        json_set_number(primitives[i].json, "material", mesh->instances[part->instance].material);
    }
}
