#include "mesh/mesh_writer.h"

#include "core/status.h"
#include "gltf/baked_data.h"
#include "gltf/pose.h"
#include "gltf/primitive.h"
#include "io/bytes.h"
#include "io/metadata.h"
#include "mesh/flat_mesh.h"
#include "mesh/primitive_rewrite.h"
#include "mesh/unique_meshes.h"
#include "mesh/vertex_mapping.h"

#include <stdlib.h>
#include <string.h>

/* Sets the rows for the input's own vertices. Returns false if those cannot hold the bake. */
static bool map_input_vertices(const vertex_mapping *mapping, uint32_t *rows) {
    const gltf_primitive *primitive = mapping->primitive;
    const cJSON *accessor = gltf_get_item(primitive->document, GLTF_ACCESSORS,
                                          json_get(json_get(primitive->json, "attributes"), "POSITION"));
    if (mapping->has_new_normals || primitive->vertex_ids ||
        json_get_number(accessor, "count", 0) != primitive->vertex_count)
        return false;
    for (uint32_t i = 0; i < primitive->vertex_count; i++) rows[i] = NO_ROW;
    for (const mapped_vertex *vertex = mapping->vertices.items, *end = vertex + mapping->vertices.count; vertex < end;
         vertex++) {
        uint32_t *row = &rows[vertex->sources[0]];
        if (vertex->weights[1] != 0 || (*row != NO_ROW && *row != vertex->row)) return false;
        *row = vertex->row;
    }
    return true;
}

static bake_status store_mapping(mesh_writer *writer, const vertex_mapping *mapping, baked_primitive *out,
                                 bake_error *error) {
    out->vertex_count = mapping->primitive->vertex_count;
    out->rows = allocate_array(max_u32(out->vertex_count, (uint32_t)mapping->vertices.count), sizeof *out->rows);
    if (!out->rows) return set_memory_error(error);
    if (!map_input_vertices(mapping, out->rows)) {
        out->vertex_count = (uint32_t)mapping->vertices.count;
        for (uint32_t i = 0; i < out->vertex_count; i++)
            out->rows[i] = ((const mapped_vertex *)mapping->vertices.items)[i].row;
        TRY(rewrite_primitive(&writer->glb, mapping, out->json, error));
    }
    bool is_identity = out->vertex_count == out->part->vertex_count;
    for (uint32_t i = 0; is_identity && i < out->vertex_count; i++) is_identity = out->rows[i] == i;
    if (is_identity) free(out->rows);
    if (is_identity) out->rows = nullptr;
    return BAKE_OK;
}

static bake_status map_primitive(mesh_writer *writer, const node_tree *tree, uint32_t node, baked_primitive *out,
                                 bake_error *error) {
    gltf_primitive primitive;
    posed_geometry posed = {};
    bake_status status = open_primitive(&writer->document, out->json, &primitive, error);
    if (status == BAKE_OK) status = pose_primitive(&primitive, tree, node, &posed, error);
    vertex_mapping mapping = {.primitive = &primitive,
                              .posed = &posed,
                              .transform =
                                  convert_to_instance(posed.skin_axes ? &identity_affine : &tree->nodes[node].world),
                              .is_flipped = writer->mesh->is_flipped,
                              .surface = writer->surface,
                              .part = out->part,
                              .source_triangles = writer->mesh->source_triangles + out->part->first_triangle};
    if (status == BAKE_OK) status = map_vertices(&mapping, error);
    if (status == BAKE_OK) status = store_mapping(writer, &mapping, out, error);
    free(mapping.vertices.items);
    free(mapping.indices);
    free(posed.positions);
    free(posed.normals);
    free(posed.skin_axes);
    close_primitive(&primitive);
    return status;
}

static bake_status map_primitives(mesh_writer *writer, bake_error *error) {
    uint32_t *nodes = allocate_array(writer->surface->part_count, sizeof *nodes);
    node_tree tree = {};
    bake_status status =
        nodes ? assign_unique_meshes(&writer->document, writer->mesh, writer->surface, nodes, writer->primitives, error)
              : set_memory_error(error);
    if (status == BAKE_OK) status = build_node_tree(&writer->document, &tree, error);
    for (uint32_t i = 0; status == BAKE_OK && i < writer->surface->part_count; i++)
        status = map_primitive(writer, &tree, nodes[i], &writer->primitives[i], error);
    free_node_tree(&tree);
    free(nodes);
    return status;
}

bake_status open_mesh_writer(const mesh_template *mesh, const bake_surface *surface, cJSON *metadata, mesh_writer *out,
                             bake_error *error) {
    *out = (mesh_writer){
        .mesh = mesh, .surface = surface, .primitives = allocate_array(surface->part_count, sizeof(baked_primitive))};
    const bake_status status =
        out->primitives ? parse_document(mesh->json, &out->document, error) : set_memory_error(error);
    if (status != BAKE_OK) {
        cJSON_Delete(metadata);
        return status;
    }
    cJSON *root = out->document.json;
    out->document.binary = mesh->binary;
    out->glb = glb_create_writer(root, mesh->binary);
    cJSON_SetNumberHelper(json_get(metadata, "version"), MESH_FORMAT_VERSION);
    gltf_use_extension(root, root, GLB_EXTENSION);
    json_set(json_get(root, "extensions"), GLB_EXTENSION, metadata);
    for (uint32_t i = 0; i < surface->part_count; i++) out->primitives[i].part = &surface->parts[i];
    if (mesh->has_geometry)
        TRY(map_primitives(out, error));
    else
        add_flat_meshes(&out->glb, mesh, surface, out->primitives);
    for (const baked_primitive *primitive = out->primitives; primitive < out->primitives + surface->part_count;
         primitive++) {
        cJSON *extension = gltf_use_extension(root, primitive->json, GLB_EXTENSION);
        json_set_number(extension, "first_vertex", primitive->part->first_vertex);
        json_set_number(extension, "vertex_count", primitive->part->vertex_count);
        if (primitive->rows)
            glb_add_array(&out->glb, extension, "rows", row_layout, primitive->rows, primitive->vertex_count);
    }
    return BAKE_OK;
}

void add_vertex_values(mesh_writer *writer, const baked_primitive *primitive, cJSON *parent, const char *key,
                       glb_layout layout, size_t element_count, const void *values) {
    const size_t width = element_count * layout.width;
    const float *source = (const float *)values + primitive->part->first_vertex * width;
    if (!primitive->rows) {
        glb_add_array(&writer->glb, parent, key, layout, source, primitive->vertex_count * element_count);
        return;
    }
    writer->glb.has_overflowed |= !are_finite(source, primitive->part->vertex_count * width);
    float *target = glb_allocate_array(&writer->glb, parent, key, layout, primitive->vertex_count * element_count);
    for (size_t i = 0; target && i < primitive->vertex_count; i++)
        if (primitive->rows[i] != NO_ROW)
            memcpy(target + i * width, source + primitive->rows[i] * width, width * sizeof(float));
}

static void add_primitive_colors(mesh_writer *writer, const baked_primitive *primitive, const bake_vec3 *light) {
    const bake_paint *paints = writer->surface->paints + primitive->part->first_vertex;
    uint32_t width = 3;
    for (uint32_t i = 0; i < primitive->part->vertex_count; i++)
        if (paints[i].alpha < 1) width = 4;
    rename_attribute(primitive->json, "COLOR_0", SOURCE_COLOR_ATTRIBUTE);
    float *colors = glb_allocate_array(&writer->glb, json_get(primitive->json, "attributes"), "COLOR_0",
                                       (glb_layout){GLB_FLOAT, width, GLB_VERTEX_TARGET}, primitive->vertex_count);
    for (size_t i = 0; colors && i < primitive->vertex_count; i++) {
        const uint32_t row = get_row(primitive, i);
        if (row == NO_ROW) continue;
        const bake_vec3 color = bake_mul(paints[row].color, light[primitive->part->first_vertex + row]);
        memcpy(colors + i * width, (float[]){color.x, color.y, color.z, paints[row].alpha}, width * sizeof(float));
    }
}

void add_baked_colors(mesh_writer *writer, const bake_vec3 *light) {
    for (const baked_primitive *primitive = writer->primitives;
         primitive < writer->primitives + writer->surface->part_count; primitive++) {
        const template_instance *instance = &writer->mesh->instances[primitive->part->instance];
        add_primitive_colors(writer, primitive, light);
        json_set(gltf_get_extension(primitive->json, GLB_EXTENSION), SOURCE_MATERIAL_KEY,
                 instance->material == GLTF_NONE ? cJSON_CreateNull() : cJSON_CreateNumber(instance->material));
        json_set_number(primitive->json, "material", instance->unlit_material);
    }
}

bake_status close_mesh_writer(mesh_writer *writer, bake_status status, FILE *file, bake_error *error) {
    const bake_status write_status = glb_finish(&writer->glb, status == BAKE_OK ? file : nullptr, error);
    free_baked_primitives(writer->primitives, writer->surface->part_count);
    free_document(&writer->document);
    return status == BAKE_OK ? write_status : status;
}
