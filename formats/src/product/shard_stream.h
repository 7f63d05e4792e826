/* A stream that either writes or reads, so that one function defines a shard's layout for both. After the first
 * failure, all operations do nothing. */
#pragma once
#include <bake/base.h>

#include <stdio.h>

typedef struct shard_stream {
    FILE *file;           /* For writing; nullptr for reading. */
    bake_bytes remaining; /* For reading. */
    bake_status status;
} shard_stream;

/* Fails the stream unless `condition` holds. Returns whether the stream is still valid. */
bool require_valid(shard_stream *stream, bool condition);

void serialize_bytes(shard_stream *stream, void *bytes, size_t size);
#define SERIALIZE(s, value) serialize_bytes(s, &(value), sizeof(value))

/* `array` is the address of the array's pointer. Reading allocates the array, with one extra zero byte. */
void serialize_array(shard_stream *stream, void *array, size_t count, size_t item_size);

/* Like serialize_array, for an array that is mostly zeros. Reading allocates it if it is nullptr, and merges with
 * bitwise OR. */
void serialize_sparse_array(shard_stream *stream, void *array, size_t count, size_t item_size);

void serialize_text(shard_stream *stream, char **text);
