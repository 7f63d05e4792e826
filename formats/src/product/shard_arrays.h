/* Serialization of the structures that several products have in their shards. */
#pragma once
#include <bake/texture.h>

#include "product/shard_stream.h"
#include "scene/mesh_template.h"

void serialize_buffer(shard_stream *stream, bake_bytes *buffer);
void serialize_mesh(shard_stream *stream, bake_surface *surface, mesh_template *mesh);

/* Each shard subdivides the mesh itself, so this rejects one whose vertices differ from those of shard 1. */
void serialize_surface_checksum(shard_stream *stream, const bake_surface *surface);

/* Shard 1 also holds the texture's size. */
void serialize_texture(shard_stream *stream, bake_shard shard, uint32_t channel_count, bake_texture *texture);

/* Verifies that a shard has the same `data` as those before it. */
void serialize_checksum(shard_stream *stream, const void *data, size_t size);
