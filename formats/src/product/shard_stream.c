#include "product/shard_stream.h"

#include "core/memory.h"

#include <string.h>

constexpr int CHUNK_SIZE = 64;

bool require_valid(shard_stream *stream, bool condition) {
    if (stream->status == BAKE_OK && !condition) stream->status = BAKE_ERROR_DATA;
    return stream->status == BAKE_OK;
}

static const uint8_t *take_bytes(shard_stream *stream, size_t size) {
    const uint8_t *start = stream->remaining.data;
    if (!require_valid(stream, size <= stream->remaining.size)) return nullptr;
    stream->remaining = (bake_bytes){stream->remaining.data + size, stream->remaining.size - size};
    return start;
}

void serialize_bytes(shard_stream *stream, void *bytes, size_t size) {
    const uint8_t *source = stream->file ? nullptr : take_bytes(stream, size);
    if (source && size) memcpy(bytes, source, size);
    if (stream->file && size) fwrite(bytes, 1, size, stream->file);
}

static uint8_t *ensure_storage(shard_stream *stream, void *array, size_t size) {
    uint8_t *storage;
    memcpy(&storage, array, sizeof storage);
    if (storage || stream->file || stream->status != BAKE_OK) return storage;
    storage = allocate_array(size + 1, 1);
    if (!storage) stream->status = BAKE_ERROR_MEMORY;
    memcpy(array, &storage, sizeof storage);
    return storage;
}

void serialize_array(shard_stream *stream, void *array, size_t count, size_t item_size) {
    if (require_valid(stream, stream->file || count <= stream->remaining.size / item_size))
        serialize_bytes(stream, ensure_storage(stream, array, count * item_size), count * item_size);
}

/* Returns the offset after the run of chunks, from `offset`, that are all zero (`while_zero`) or that are not. */
static size_t skip_chunks(const uint8_t *bytes, size_t size, size_t offset, bool while_zero) {
    static const uint8_t zeros[CHUNK_SIZE];
    while (offset + CHUNK_SIZE <= size && (memcmp(bytes + offset, zeros, CHUNK_SIZE) == 0) == while_zero)
        offset += CHUNK_SIZE;
    return while_zero || offset + CHUNK_SIZE <= size ? offset : size;
}

/* Run-length encoded: a count of zero bytes, a count of literal bytes, and those bytes. */
void serialize_sparse_array(shard_stream *stream, void *array, size_t count, size_t item_size) {
    const size_t size = count * item_size;
    uint8_t *restrict bytes = ensure_storage(stream, array, size);
    for (size_t offset = 0; offset < size && stream->status == BAKE_OK;) {
        uint64_t run[2] = {0, 0};
        if (stream->file) {
            run[0] = skip_chunks(bytes, size, offset, true) - offset;
            run[1] = skip_chunks(bytes, size, offset + run[0], false) - offset - run[0];
        }
        SERIALIZE(stream, run);
        if (!require_valid(stream, run[0] <= size - offset && run[1] <= size - offset - run[0] && run[0] + run[1] > 0))
            return;
        offset += run[0];
        if (stream->file) fwrite(bytes + offset, 1, run[1], stream->file);
        const uint8_t *source = stream->file ? nullptr : take_bytes(stream, run[1]);
        for (size_t i = 0; source && i < run[1]; i++) bytes[offset + i] |= source[i];
        offset += run[1];
    }
}

void serialize_text(shard_stream *stream, char **text) {
    size_t length = stream->file ? strlen(*text) : 0;
    SERIALIZE(stream, length);
    serialize_array(stream, text, length, 1);
}
