/* Merges one shard and, if it is accepted, writes the product as bake-merge does. */
#include "container/ktx2.h"
#include "image/pixel_format.h"
#include "product/engine_target.h"
#include "product/probes_product.h"
#include "product/product.h"
#include "product/prt_product.h"
#include "product/registry.h"
#include "product/sdf_product.h"
#include "product/shard_file.h"
#include "product/texture_output.h"
#include "product/wavelet_product.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bake_status open_null_file(void *, const char *, FILE **out, bake_error *) {
    static FILE *null_file;
    if (!null_file) null_file = fopen("/dev/null", "wb");
    *out = null_file;
    return BAKE_OK;
}

static void write_merged_product(const product *merged) {
    const bake_run run = {.thread_count = 1};
    texture_output output = {.container = &container_ktx2,
                             .format = find_pixel_format("r16"),
                             .engine = get_engine_target(TARGET_SDF, 0),
                             .run = &run,
                             .path = "out.json",
                             .open_file = open_null_file};
    open_null_file(nullptr, nullptr, &output.file, nullptr);
    if (merged->kind == PRODUCT_PRT) {
        const prt_data *data = get_prt_data(merged);
        write_prt_product(output.file, &(prt_content){.prt = &data->prt, .mesh = &data->mesh}, nullptr, nullptr);
    }
    if (merged->kind == PRODUCT_WAVELET) {
        const wavelet_data *data = get_wavelet_data(merged);
        write_wavelet_product(output.file, &data->wavelet, &data->mesh, nullptr, &run, nullptr);
    }
    if (merged->kind == PRODUCT_SDF && bake_texture_texel_count(&get_sdf(merged)->distances) < 1000000)
        write_sdf_product(&output, get_sdf(merged), 0, nullptr);
    if (merged->kind != PRODUCT_PROBES) return;
    const bake_probes *probes = get_probes(merged);
    if (bake_texture_texel_count(&probes->depths) + bake_texture_texel_count(&probes->records) >= 1000000) return;
    float scale;
    for (uint32_t i = 0; (output.engine = get_engine_target(TARGET_PROBES, i)); i++)
        write_probes_product(&output, probes, &scale, nullptr);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    const bake_bytes copy = {malloc(size + 1), size};
    memcpy(copy.data, data, size);
    shard_file shard;
    if (open_shard(copy, &shard, nullptr) == BAKE_OK) {
        product merged = {};
        bake_bytes preparation = {};
        if (shard.number == 0) read_shard_preparation(&shard, &preparation, nullptr);
        if (shard.number == 1 && init_product(shard.kind, &merged, nullptr) == BAKE_OK &&
            merge_shard(&shard, &merged, nullptr) == BAKE_OK && shard.count == 1)
            write_merged_product(&merged);
        free(preparation.data);
        free_product(&merged);
        cJSON_Delete(shard.header);
    }
    free(copy.data);
    return 0;
}
