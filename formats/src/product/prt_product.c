/* PRT files. Diffuse transfer belongs to each primitive, and glossy matrices to the root. */
#include "product/prt_product.h"

#include "core/status.h"
#include "gltf/accessor.h"
#include "gltf/baked_data.h"
#include "gltf/glb_layout.h"
#include "gltf/glb_writer.h"
#include "io/bytes.h"
#include "io/metadata.h"
#include "mesh/baked_primitive.h"
#include "mesh/mesh_reader.h"
#include "mesh/mesh_writer.h"
#include "product/constant_light.h"
#include "product/sh_product.h"
#include "product/shard_arrays.h"

static const glb_layout vectors = {GLB_FLOAT, 3, GLB_NO_TARGET}, floats = {GLB_FLOAT, 1, GLB_NO_TARGET};
static const glb_layout bytes = {GLB_BYTE, 1, GLB_NO_TARGET}, shorts = {GLB_SHORT, 1, GLB_NO_TARGET},
                        uints = {GLB_UINT, 1, GLB_NO_TARGET};

static void add_matrices(glb_writer *writer, cJSON *metadata, const bake_prt *prt) {
    const bake_glossy *glossy = &prt->glossy;
    const size_t vertex_count = prt->surface.vertex_count, matrix_count = bake_glossy_matrix_count(glossy);
    cJSON_AddNumberToObject(metadata, "clusters", glossy->cluster_count);
    cJSON_AddNumberToObject(metadata, "weights", glossy->weight_count);
    cJSON_AddItemToObject(metadata, "error", json_create_float(glossy->error));
    cJSON *arrays = cJSON_AddObjectToObject(metadata, "accessors");
    glb_add_array(writer, arrays, "values", shorts, glossy->values,
                  matrix_count * bake_glossy_matrix_size(prt->band_count));
    glb_add_array(writer, arrays, "scales", floats, glossy->scales, matrix_count);
    if (!glossy->clusters) return;
    glb_add_array(writer, arrays, "clusters", uints, glossy->clusters, vertex_count);
    glb_add_array(writer, arrays, "weights", bytes, glossy->weights, vertex_count * glossy->weight_count);
}

static void add_transfer(mesh_writer *writer, cJSON *metadata, const prt_content *content) {
    const bake_prt *prt = content->prt;
    if (content->baked_colors) add_baked_colors(writer, content->baked_colors);
    for (const baked_primitive *primitive = writer->primitives;
         primitive < writer->primitives + prt->surface.part_count; primitive++) {
        cJSON *attributes = json_get(primitive->json, "attributes");
        add_vertex_values(writer, primitive, attributes, OCCLUSION_ATTRIBUTE, scalar_attribute, 1, prt->occlusions);
        add_vertex_values(writer, primitive, attributes, BENT_NORMAL_ATTRIBUTE, vector_attribute, 1, prt->bent_normals);
        if (prt->transfer)
            add_vertex_values(writer, primitive, gltf_get_extension(primitive->json, GLB_EXTENSION), "transfer",
                              vectors, (size_t)prt->band_count * prt->band_count, prt->transfer);
    }
    write_constant_light(writer, prt->constant_light);
    if (!prt->transfer) add_matrices(&writer->glb, metadata, prt);
}

baked_data_size get_prt_size(const bake_prt_options *options, bool is_compressed) {
    const size_t band_count = options->band_count, attribute_size = sizeof(float) + sizeof(bake_vec3),
                 matrix_size = bake_glossy_matrix_size(options->band_count) * sizeof(int16_t) + sizeof(float);
    if (options->is_glossy) return (baked_data_size){attribute_size, is_compressed ? sizeof(uint32_t) : matrix_size};
    return (baked_data_size){attribute_size + band_count * band_count * sizeof(bake_vec3), 0};
}

bake_status write_prt_product(FILE *file, const prt_content *content, const cJSON *settings, bake_error *error) {
    const bake_prt *prt = content->prt;
    cJSON *metadata = create_metadata(prt->transfer ? prt_product.name : glossy_prt_product.name, settings);
    cJSON_AddStringToObject(get_conventions(metadata), "basis", SH_BASIS);
    cJSON_AddStringToObject(get_conventions(metadata), "transfer",
                            prt->transfer ? "radiance to irradiance / pi, without albedo"
                                          : "radiance to arriving radiance, in world space");
    cJSON_AddNumberToObject(metadata, "bands", prt->band_count);
    if (content->baked_colors) cJSON_AddItemToObject(metadata, "color_scale", json_create_float(content->color_scale));
    mesh_writer writer;
    const bake_status status = open_mesh_writer(content->mesh, &prt->surface, metadata, &writer, error);
    if (status == BAKE_OK) add_transfer(&writer, metadata, content);
    return close_mesh_writer(&writer, status, file, error);
}

static bake_status read_matrices(gltf_document *glb, const cJSON *metadata, bake_prt *prt, bake_error *error) {
    const cJSON *arrays = json_get(metadata, "accessors");
    const size_t vertex_count = prt->surface.vertex_count;
    size_t cluster_count, weight_count;
    if (!json_read_count(json_get(metadata, "clusters"), &cluster_count) ||
        !json_read_count(json_get(metadata, "weights"), &weight_count) || weight_count > BAKE_GLOSSY_MAX_WEIGHTS ||
        prt->band_count > BAKE_GLOSSY_MAX_BANDS || (!weight_count && cluster_count != vertex_count))
        return set_corrupt_error(error, "it has no matrices");
    bake_glossy *glossy = &prt->glossy;
    *glossy = (bake_glossy){.cluster_count = (uint32_t)cluster_count,
                            .weight_count = (uint32_t)weight_count,
                            .error = (float)cJSON_GetNumberValue(json_get(metadata, "error"))};
    const size_t matrix_count = bake_glossy_matrix_count(glossy);
    TRY(load_packed_array(glb, json_get(arrays, "values"), shorts,
                          matrix_count * bake_glossy_matrix_size(prt->band_count), (void **)&glossy->values, error));
    TRY(load_packed_array(glb, json_get(arrays, "scales"), floats, matrix_count, (void **)&glossy->scales, error));
    if (weight_count == 0) return BAKE_OK;
    TRY(load_packed_array(glb, json_get(arrays, "clusters"), uints, vertex_count, (void **)&glossy->clusters, error));
    for (size_t i = 0; i < vertex_count; i++)
        if (glossy->clusters[i] >= cluster_count) return set_corrupt_error(error, "a cluster index is out of range");
    return load_packed_array(glb, json_get(arrays, "weights"), bytes, vertex_count * weight_count,
                             (void **)&glossy->weights, error);
}

static bake_status read_transfer(gltf_document *glb, const baked_primitive *primitives, product *out,
                                 bake_error *error) {
    bake_prt *prt = &get_prt_data(out)->prt;
    size_t bands;
    const size_t count = prt->surface.vertex_count;
    const bool is_diffuse = out->kind == PRODUCT_PRT;
    if (!json_read_count(json_get(out->metadata, "bands"), &bands) || bands < 1 || bands > BAKE_PRT_MAX_BANDS ||
        (is_diffuse && count * bands * bands * sizeof(bake_vec3) > glb->binary.size))
        return set_corrupt_error(error, "it has no transfer");
    prt->band_count = (uint32_t)bands;
    prt->occlusions = allocate_array(count, sizeof *prt->occlusions);
    prt->bent_normals = allocate_array(count, sizeof *prt->bent_normals);
    prt->transfer = is_diffuse ? allocate_array(count, bands * bands * sizeof *prt->transfer) : nullptr;
    if (!prt->occlusions || !prt->bent_normals || (is_diffuse && !prt->transfer)) return set_memory_error(error);
    for (const baked_primitive *primitive = primitives; primitive < primitives + prt->surface.part_count; primitive++) {
        const cJSON *attributes = json_get(primitive->json, "attributes"),
                    *transfer = json_get(gltf_get_extension(primitive->json, GLB_EXTENSION), "transfer");
        TRY(read_vertex_values(glb, primitive, json_get(attributes, OCCLUSION_ATTRIBUTE), scalar_attribute, 1,
                               prt->occlusions, error));
        TRY(read_vertex_values(glb, primitive, json_get(attributes, BENT_NORMAL_ATTRIBUTE), vector_attribute, 1,
                               prt->bent_normals, error));
        if (is_diffuse) TRY(read_vertex_values(glb, primitive, transfer, vectors, bands * bands, prt->transfer, error));
    }
    out->constant_light = &prt->constant_light;
    TRY(read_constant_light(glb, &prt->surface, primitives, &prt->constant_light, error));
    return is_diffuse ? BAKE_OK : read_matrices(glb, out->metadata, prt, error);
}

static bake_status read_prt(const product_source *source, product *out, bake_error *error) {
    baked_primitive *primitives;
    out->surface = &get_prt_data(out)->prt.surface;
    bake_status status = read_baked_surface(source->glb, out->surface, &primitives, error);
    if (status == BAKE_OK) status = read_transfer(source->glb, primitives, out, error);
    free_baked_primitives(primitives, out->surface->part_count);
    return status;
}

static void serialize_prt(shard_stream *stream, bake_shard shard, product *file) {
    prt_data *data = get_prt_data(file);
    bake_prt *prt = &data->prt;
    if (shard.number == 1) {
        serialize_mesh(stream, &prt->surface, &data->mesh);
        SERIALIZE(stream, prt->band_count);
        SERIALIZE(stream, prt->glossy.cluster_count);
        SERIALIZE(stream, data->light);
    }
    const size_t count = prt->surface.vertex_count, bands = prt->band_count;
    const bool is_glossy = prt->glossy.cluster_count > 0;
    if (!require_valid(stream, bands >= 1 && bands <= (is_glossy ? BAKE_GLOSSY_MAX_BANDS : BAKE_PRT_MAX_BANDS) &&
                                   (!is_glossy || prt->glossy.cluster_count == count)))
        return;
    serialize_surface_checksum(stream, &prt->surface);
    serialize_constant_light(stream, &prt->surface, &prt->constant_light);
    serialize_sparse_array(stream, &prt->occlusions, count, sizeof *prt->occlusions);
    serialize_sparse_array(stream, &prt->bent_normals, count, sizeof *prt->bent_normals);
    if (is_glossy) {
        serialize_sparse_array(stream, &prt->glossy.scales, count, sizeof *prt->glossy.scales);
        serialize_sparse_array(stream, &prt->glossy.values, count,
                               bake_glossy_matrix_size(prt->band_count) * sizeof *prt->glossy.values);
    } else {
        serialize_sparse_array(stream, &prt->transfer, count, bands * bands * sizeof *prt->transfer);
    }
}

static void free_prt_data(product *file) {
    bake_prt_free(&get_prt_data(file)->prt);
    free_mesh_template(&get_prt_data(file)->mesh);
}

#define PRT_MEMBERS                                                                                                    \
    .storage = STORED_AS_GLB, .data_size = sizeof(prt_data), .read = read_prt, .free_data = free_prt_data

/* Shards of glossy transfer also have this type. */
const product_type prt_product = {
    .name = "prt", PRT_MEMBERS, .shard_tool = "bake-prt", .serialize_shard = serialize_prt};
const product_type glossy_prt_product = {.name = "glossy-prt", PRT_MEMBERS};
