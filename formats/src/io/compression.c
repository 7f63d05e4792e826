#include "io/compression.h"

#include "core/memory.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <zstd.h>

bool compress_bytes(compression scheme, bake_bytes uncompressed, bake_bytes *out) {
    const size_t capacity = scheme == COMPRESS_ZSTD ? ZSTD_compressBound(uncompressed.size)
                                                    : libdeflate_zlib_compress_bound(nullptr, uncompressed.size);
    *out = (bake_bytes){malloc(capacity), 0};
    if (!out->data) return false;
    if (scheme == COMPRESS_ZSTD) {
        out->size = ZSTD_compress(out->data, capacity, uncompressed.data, uncompressed.size, ZSTD_CLEVEL_DEFAULT);
        return !ZSTD_isError(out->size);
    }
    struct libdeflate_compressor *deflater = libdeflate_alloc_compressor(5);
    if (deflater)
        out->size = libdeflate_zlib_compress(deflater, uncompressed.data, uncompressed.size, out->data, capacity);
    libdeflate_free_compressor(deflater);
    return out->size > 0;
}

bake_status decompress_bytes(compression scheme, bake_bytes encoded, size_t uncompressed_size, bake_bytes *out) {
    *out = (bake_bytes){};
    if (!encoded.data || uncompressed_size / (scheme == COMPRESS_ZSTD ? 32768 : 1032) > encoded.size)
        return BAKE_ERROR_DATA; /* The schemes' maximum compression ratios. */
    uint8_t *uncompressed = allocate_array(uncompressed_size, 1);
    struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
    bake_status status = BAKE_ERROR_MEMORY;
    if (uncompressed && inflater) {
        const bool is_complete =
            scheme == COMPRESS_ZSTD
                ? ZSTD_decompress(uncompressed, uncompressed_size, encoded.data, encoded.size) == uncompressed_size
                : libdeflate_zlib_decompress(inflater, encoded.data, encoded.size, uncompressed, uncompressed_size,
                                             nullptr) == LIBDEFLATE_SUCCESS;
        status = is_complete ? BAKE_OK : BAKE_ERROR_DATA;
    }
    libdeflate_free_decompressor(inflater);
    if (status == BAKE_OK)
        *out = (bake_bytes){uncompressed, uncompressed_size};
    else
        free(uncompressed);
    return status;
}
