/* Wavelet transport files. */
#pragma once
#include <bake/wavelet.h>

#include "mesh/size_limit.h"
#include "product/product.h"
#include "scene/mesh_template.h"

#include <stdio.h>

/* Means over the vertices. */
typedef struct wavelet_stats {
    float terms, error;
} wavelet_stats;

wavelet_stats compute_wavelet_stats(const bake_wavelet *wavelet);

/* Extrapolates the size of the complete transport from shard 1 of `shard_count`. */
bake_status estimate_wavelet_size(const bake_wavelet *shard, uint32_t shard_count, baked_data_size *out,
                                  bake_error *error);

bake_status write_wavelet_product(FILE *file, const bake_wavelet *wavelet, const mesh_template *mesh,
                                  const cJSON *settings, const bake_run *run, bake_error *error);

typedef struct wavelet_data {
    bake_wavelet wavelet;
    mesh_template mesh; /* Only while baking and merging. */
} wavelet_data;

static inline wavelet_data *get_wavelet_data(const product *file) {
    return file->data;
}
