/* One block of wavelet transport as bytes; docs/formats.md has the layout. */
#pragma once
#include <bake/wavelet.h>

/* Returns false if allocation fails. `uncompressed_size` receives the size before DEFLATE. */
bool pack_block(const bake_wavelet_block *block, bake_bytes *out, uint32_t *uncompressed_size);

/* The caller frees the block even on failure. */
bake_status unpack_block(bake_bytes packed, size_t uncompressed_size, uint32_t size, bake_wavelet_block *out);
