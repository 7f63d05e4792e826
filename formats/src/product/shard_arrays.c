#include "product/shard_arrays.h"

#include <bake/sdf.h>

#include <libdeflate.h>

void serialize_buffer(shard_stream *stream, bake_bytes *buffer) {
    SERIALIZE(stream, buffer->size);
    serialize_array(stream, &buffer->data, buffer->size, 1);
}

static void serialize_submesh(shard_stream *stream, bake_part *submesh, const bake_surface *surface) {
    uint32_t *const fields[] = {&submesh->first_vertex,   &submesh->vertex_count, &submesh->first_triangle,
                                &submesh->triangle_count, &submesh->instance,     &submesh->uv_set_count};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) SERIALIZE(stream, *fields[i]);
    uint8_t has_colors = submesh->has_colors;
    SERIALIZE(stream, has_colors);
    submesh->has_colors = has_colors;
    serialize_text(stream, &submesh->name);
    require_valid(stream, (uint64_t)submesh->first_vertex + submesh->vertex_count <= surface->vertex_count &&
                              (uint64_t)submesh->first_triangle + submesh->triangle_count <= surface->triangle_count);
    for (size_t i = 0; i < (size_t)3 * submesh->triangle_count && stream->status == BAKE_OK; i++)
        require_valid(stream, surface->indices[(size_t)3 * submesh->first_triangle + i] - submesh->first_vertex <
                                  submesh->vertex_count);
}

static void serialize_template(shard_stream *stream, const bake_surface *surface, mesh_template *mesh) {
    serialize_buffer(stream, &mesh->json);
    serialize_buffer(stream, &mesh->binary);
    SERIALIZE(stream, mesh->has_geometry);
    SERIALIZE(stream, mesh->is_flipped);
    SERIALIZE(stream, mesh->instance_count);
    serialize_array(stream, &mesh->instances, mesh->instance_count, sizeof *mesh->instances);
    serialize_array(stream, &mesh->source_triangles, surface->triangle_count, sizeof *mesh->source_triangles);
    for (uint32_t i = 0; i < surface->part_count; i++)
        require_valid(stream,
                      surface->parts[i].instance < mesh->instance_count && surface->parts[i].triangle_count > 0);
}

void serialize_mesh(shard_stream *stream, bake_surface *surface, mesh_template *mesh) {
    uint32_t submesh_count = surface->part_count;
    SERIALIZE(stream, surface->vertex_count);
    SERIALIZE(stream, surface->triangle_count);
    SERIALIZE(stream, submesh_count);
    serialize_array(stream, &surface->positions, surface->vertex_count, sizeof *surface->positions);
    serialize_array(stream, &surface->normals, surface->vertex_count, sizeof *surface->normals);
    serialize_array(stream, &surface->paints, surface->vertex_count, sizeof *surface->paints);
    serialize_array(stream, &surface->twins, surface->vertex_count, sizeof *surface->twins);
    serialize_array(stream, &surface->indices, surface->triangle_count, 3 * sizeof *surface->indices);
    if (!require_valid(stream,
                       surface->vertex_count > 0 && submesh_count > 0 && submesh_count <= surface->triangle_count))
        return;
    for (uint32_t i = 0; i < surface->vertex_count; i++) require_valid(stream, surface->twins[i] <= i);
    if (!stream->file) surface->parts = allocate_array(submesh_count, sizeof *surface->parts);
    if (!surface->parts) {
        stream->status = BAKE_ERROR_MEMORY;
        return;
    }
    surface->part_count = submesh_count;
    for (uint32_t i = 0; i < submesh_count; i++) serialize_submesh(stream, &surface->parts[i], surface);

    serialize_template(stream, surface, mesh);
}

void serialize_checksum(shard_stream *stream, const void *data, size_t size) {
    if (stream->status != BAKE_OK) return;
    const uint32_t expected = libdeflate_crc32(0, data, size);
    uint32_t checksum = expected;
    SERIALIZE(stream, checksum);
    require_valid(stream, checksum == expected);
}

void serialize_surface_checksum(shard_stream *stream, const bake_surface *surface) {
    serialize_checksum(stream, surface->positions, surface->vertex_count * sizeof *surface->positions);
}

void serialize_texture(shard_stream *stream, bake_shard shard, uint32_t channel_count, bake_texture *texture) {
    if (shard.number == 1) {
        SERIALIZE(stream, texture->width);
        SERIALIZE(stream, texture->height);
        SERIALIZE(stream, texture->depth);
        texture->face_count = texture->level_count = 1;
        texture->channel_count = channel_count;
    }
    const double count = (double)texture->width * texture->height * texture->depth;
    if (require_valid(stream, count > 0 && count <= BAKE_SDF_MAX_VOXELS))
        serialize_sparse_array(stream, &texture->texels, (size_t)count, channel_count * sizeof(float));
}
