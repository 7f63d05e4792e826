/* The files that pass shards of a bake to bake-merge. They hold raw structs, so only the version that wrote them reads
 * them. */
#pragma once
#include "product/product.h"

#include <stdio.h>

constexpr uint32_t SHARD_MAX_COUNT = 65536U;

typedef struct shard_file {
    product_kind kind;
    uint32_t number, count;       /* Number 0 is the preparation. */
    bake_noise_stats noise_stats; /* Of the shard's receivers. */
    cJSON *header;
    bake_bytes body; /* Within the file's bytes. */
} shard_file;

/* Writes the preparation if shard.number is 0, and otherwise the shard's part of `data`. Adds the keys `tool`, `number`
 * and `count` to `header`. */
bake_status write_shard(FILE *file, cJSON *header, bake_shard shard, bake_noise_stats noise_stats, product *data,
                        bake_error *error);

/* Returns the header's text, or nullptr data if it is truncated. */
bake_bytes locate_shard_header(bake_bytes bytes);

/* Validates the file, which it may change. The caller deletes out->header. */
bake_status open_shard(bake_bytes bytes, shard_file *out, bake_error *error);

/* For shard number 0. The caller frees out->data even on failure. */
bake_status read_shard_preparation(const shard_file *shard, bake_bytes *out, bake_error *error);

/* Merges a shard into `data`, which starts from init_product. Shard 1 comes first; the others have its kind and count,
 * and come once each. */
bake_status merge_shard(const shard_file *shard, product *data, bake_error *error);
