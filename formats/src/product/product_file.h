/* Reads baked files of any kind. */
#pragma once
#include "io/file.h"
#include "product/product.h"

bake_status read_product(const char *path, const io_context *context, product *out, bake_error *error);

/* The same from a file's bytes, which it may change. Sidecar files are found relative to `path`. */
bake_status parse_product(const char *path, bake_bytes bytes, const io_context *context, product *out,
                          bake_error *error);

/* Writes the checksum into a complete baked file. Files without metadata are unchanged. */
void write_product_checksum(bake_bytes file);
