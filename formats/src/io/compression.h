/* zstd and zlib streams. */
#pragma once
#include <bake/base.h>

typedef enum compression { COMPRESS_NONE, COMPRESS_ZSTD, COMPRESS_ZLIB } compression;

/* Returns false if allocation fails. The caller frees `out` even then. */
bool compress_bytes(compression scheme, bake_bytes uncompressed, bake_bytes *out);

/* Decompresses into new memory. The result must have exactly `uncompressed_size` bytes. */
bake_status decompress_bytes(compression scheme, bake_bytes encoded, size_t uncompressed_size, bake_bytes *out);
