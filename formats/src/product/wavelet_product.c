#include "product/wavelet_product.h"

#include "core/parallel.h"
#include "core/status.h"
#include "gltf/accessor.h"
#include "gltf/glb_layout.h"
#include "gltf/glb_writer.h"
#include "io/bytes.h"
#include "io/metadata.h"
#include "mesh/mesh_reader.h"
#include "mesh/mesh_writer.h"
#include "product/constant_light.h"
#include "product/shard_arrays.h"
#include "product/wavelet_block.h"
#include "product/wavelet_light_product.h"

#include <stdlib.h>

static const glb_layout step_layout = {GLB_FLOAT, 2, GLB_NO_TARGET}, size_layout = {GLB_UINT, 2, GLB_NO_TARGET},
                        byte_layout = {GLB_UBYTE, 1, GLB_NO_TARGET};

typedef struct block_job {
    const bake_wavelet *wavelet;
    bake_bytes *packed;
    uint32_t (*sizes)[2]; /* Compressed and uncompressed sizes. */

} block_job;

static bake_status pack_task(void *user, size_t item, uint32_t, bake_error *error) {
    const block_job *job = user;
    const bool done = pack_block(&job->wavelet->blocks[item], &job->packed[item], &job->sizes[item][1]);
    job->sizes[item][0] = (uint32_t)job->packed[item].size;
    return done ? BAKE_OK : set_memory_error(error);
}

wavelet_stats compute_wavelet_stats(const bake_wavelet *wavelet) {
    double terms = 0, error = 0;
    for (uint32_t i = 0; i < bake_wavelet_block_count(wavelet); i++)
        terms += wavelet->blocks[i].starts[wavelet->blocks[i].column_count];
    for (uint32_t i = 0; wavelet->errors && i < wavelet->surface.vertex_count; i++) error += wavelet->errors[i];
    return (wavelet_stats){(float)(terms / wavelet->surface.vertex_count),
                           (float)(error / wavelet->surface.vertex_count)};
}

bake_status estimate_wavelet_size(const bake_wavelet *shard, uint32_t shard_count, baked_data_size *out,
                                  bake_error *error) {
    size_t byte_count = 0, row_count = 0;
    for (uint32_t i = 0; i < bake_wavelet_block_count(shard); i += shard_count, row_count += BAKE_WAVELET_BLOCK) {
        bake_bytes packed = {};
        uint32_t uncompressed_size;
        const bool succeeded = pack_block(&shard->blocks[i], &packed, &uncompressed_size);
        free(packed.data);
        if (!succeeded) return set_memory_error(error);
        byte_count += packed.size;
    }
    *out = (baked_data_size){shard->constant_light ? sizeof(bake_vec3) : 0,
                             sizeof(bake_wavelet_steps) + (row_count ? byte_count / row_count : 0)};
    return BAKE_OK;
}

static bake_status write_blocks(FILE *file, const block_job *job, const mesh_template *mesh, const cJSON *settings,
                                bake_error *error) {
    const bake_wavelet *wavelet = job->wavelet;
    const uint32_t block_count = bake_wavelet_block_count(wavelet);
    const wavelet_stats info = compute_wavelet_stats(wavelet);
    cJSON *metadata = create_metadata(wavelet_product.name, settings);
    cJSON_AddStringToObject(get_conventions(metadata), "basis", HAAR_BASIS);
    cJSON_AddStringToObject(get_conventions(metadata), "transfer",
                            "visibility without the cosine, then bounces with it");
    cJSON_AddNumberToObject(metadata, "size", wavelet->size);
    cJSON_AddItemToObject(metadata, "terms", json_create_float(info.terms));
    cJSON_AddItemToObject(metadata, "error", json_create_float(info.error));

    mesh_writer writer;
    const bake_status status = open_mesh_writer(mesh, &wavelet->surface, metadata, &writer, error);
    if (status == BAKE_OK) {
        cJSON *arrays = cJSON_AddObjectToObject(metadata, "accessors");
        glb_add_array(&writer.glb, arrays, "steps", step_layout, wavelet->steps, wavelet->surface.vertex_count);
        glb_add_array(&writer.glb, arrays, "sizes", size_layout, job->sizes, block_count);
        glb_add_byte_ranges(&writer.glb, arrays, "blocks", job->packed, block_count);
        write_constant_light(&writer, wavelet->constant_light);
    }
    return close_mesh_writer(&writer, status, file, error);
}

bake_status write_wavelet_product(FILE *file, const bake_wavelet *wavelet, const mesh_template *mesh,
                                  const cJSON *settings, const bake_run *run, bake_error *error) {
    const uint32_t count = bake_wavelet_block_count(wavelet);
    block_job job = {wavelet, allocate_array(count, sizeof *job.packed), allocate_array(count, sizeof *job.sizes)};
    bake_status status = job.packed && job.sizes ? parallel_for(run, "deflating", count, pack_task, &job, error)
                                                 : set_memory_error(error);
    if (status == BAKE_OK) status = write_blocks(file, &job, mesh, settings, error);
    for (uint32_t i = 0; job.packed && i < count; i++) free(job.packed[i].data);
    free(job.packed);
    free(job.sizes);
    return status;
}

static bake_status unpack_task(void *user, size_t item, uint32_t, bake_error *error) {
    const block_job *job = user;
    const bake_status status =
        unpack_block(job->packed[item], job->sizes[item][1], job->wavelet->size, &job->wavelet->blocks[item]);
    if (status == BAKE_ERROR_MEMORY) return set_memory_error(error);
    return status == BAKE_OK ? BAKE_OK : set_corrupt_error(error, "a block of its transport cannot be decoded");
}

static bake_status read_mesh(gltf_document *glb, bake_wavelet *wavelet, bake_error *error) {
    baked_primitive *primitives;
    bake_status status = read_baked_surface(glb, &wavelet->surface, &primitives, error);
    if (status == BAKE_OK)
        status = read_constant_light(glb, &wavelet->surface, primitives, &wavelet->constant_light, error);
    free_baked_primitives(primitives, wavelet->surface.part_count);
    return status;
}

static bake_status read_wavelet(const product_source *source, product *out, bake_error *error) {
    gltf_document *glb = source->glb;
    bake_wavelet *wavelet = &get_wavelet_data(out)->wavelet;
    out->surface = &wavelet->surface;
    out->constant_light = &wavelet->constant_light;
    const cJSON *arrays = json_get(out->metadata, "accessors");
    TRY(read_wavelet_size(out->metadata, &wavelet->size, error));
    TRY(read_mesh(glb, wavelet, error));
    TRY(load_packed_array(glb, json_get(arrays, "steps"), step_layout, wavelet->surface.vertex_count,
                          (void **)&wavelet->steps, error));
    const uint32_t count = bake_wavelet_block_count(wavelet);
    const bake_bytes bytes = get_packed_array(glb, json_get(arrays, "blocks"), byte_layout);
    block_job job = {.wavelet = wavelet, .packed = allocate_array(count, sizeof *job.packed)};
    wavelet->blocks = allocate_array(count, sizeof *wavelet->blocks);
    bake_status status = job.packed && wavelet->blocks ? load_packed_array(glb, json_get(arrays, "sizes"), size_layout,
                                                                           count, (void **)&job.sizes, error)
                                                       : set_memory_error(error);
    for (size_t i = 0, offset = 0; status == BAKE_OK && i < count; offset += job.sizes[i++][0])
        job.packed[i] = slice_bytes(bytes, offset, job.sizes[i][0]);
    if (status == BAKE_OK) status = parallel_for(source->context->run, nullptr, count, unpack_task, &job, error);
    free(job.packed);
    free(job.sizes);
    return status;
}

static void serialize_block(shard_stream *stream, bake_wavelet_block *block) {
    SERIALIZE(stream, block->column_count);
    serialize_array(stream, &block->columns, block->column_count, sizeof *block->columns);
    serialize_array(stream, &block->starts, (size_t)block->column_count + 1, sizeof *block->starts);
    for (uint32_t i = 0; i < block->column_count && stream->status == BAKE_OK; i++)
        require_valid(stream, block->starts[i] < block->starts[i + 1]);
    if (stream->status == BAKE_OK)
        serialize_array(stream, &block->entries, block->starts[block->column_count], sizeof *block->entries);
}

static void serialize_wavelet(shard_stream *stream, bake_shard shard, product *file) {
    wavelet_data *data = get_wavelet_data(file);
    bake_wavelet *wavelet = &data->wavelet;
    if (shard.number == 1) {
        serialize_mesh(stream, &wavelet->surface, &data->mesh);
        SERIALIZE(stream, wavelet->size);
        if (!stream->file && stream->status == BAKE_OK)
            wavelet->blocks = allocate_array(bake_wavelet_block_count(wavelet), sizeof *wavelet->blocks);
    }
    if (!require_valid(stream, wavelet->blocks)) return;
    serialize_surface_checksum(stream, &wavelet->surface);
    serialize_constant_light(stream, &wavelet->surface, &wavelet->constant_light);
    serialize_sparse_array(stream, &wavelet->steps, wavelet->surface.vertex_count, sizeof *wavelet->steps);
    serialize_sparse_array(stream, &wavelet->errors, wavelet->surface.vertex_count, sizeof *wavelet->errors);
    for (uint32_t i = shard.number - 1; i < bake_wavelet_block_count(wavelet); i += shard.count)
        serialize_block(stream, &wavelet->blocks[i]);
}

static void free_wavelet_data(product *file) {
    bake_wavelet_free(&get_wavelet_data(file)->wavelet);
    free_mesh_template(&get_wavelet_data(file)->mesh);
}

const product_type wavelet_product = {.name = "wavelet",
                                      .storage = STORED_AS_GLB,
                                      .data_size = sizeof(wavelet_data),
                                      .read = read_wavelet,
                                      .free_data = free_wavelet_data,
                                      .shard_tool = "bake-wavelet",
                                      .serialize_shard = serialize_wavelet};
