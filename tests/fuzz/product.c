/* Parses a baked file that starts with MAGIC, and evaluates it if it is accepted. The working directory holds the
 * textures that a probe manifest references. */
#include "product/product.h"
#include "io/file.h"
#include "product/product_file.h"
#include "product/prt_product.h"
#include "product/registry.h"
#include "product/wavelet_product.h"

#include <stdlib.h>
#include <string.h>

static const bake_run single_thread_run = {.thread_count = 1};

static void relight_product(const product *file) {
    static const bake_sh light = {3, {{1, 1, 1}, {0.5F, 0, 0}}};
    bake_light_term terms[] = {
        {0, {1, 1, 1}, {{1, 1, 1}}}, {100, {1, 1, 1}, {{1, 1, 1}}}, {5000, {1, 1, 1}, {{1, 1, 1}}}};
    bake_vec3 *colors = calloc(file->surface->vertex_count, sizeof *colors);
    if (file->kind == PRODUCT_WAVELET)
        bake_wavelet_relight(&get_wavelet_data(file)->wavelet, &(bake_wavelet_light){32, 3, terms}, &single_thread_run,
                             colors, nullptr);
    else
        bake_prt_relight_all(&get_prt_data(file)->prt, &light, colors, nullptr);
    free(colors);
}

static void evaluate_product(const product *file) {
    const double query[MAX_QUERY_LENGTH] = {0.6, 0.2, 0.8, 0.7, 0, 0.8};
    float result[MAX_RESULT_LENGTH];
    const product_type *type = get_product_type(file->kind);
    if (file->surface) relight_product(file);
    if (type->evaluate) type->evaluate(file, query, result);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    /* Skips EXR and PNG, which third-party libraries decode. */
    if (size < 4 || data[0] == 0x76 || data[0] == 0x89 || memcmp(data, MAGIC, strlen(MAGIC)) != 0) return 0;
    const bake_bytes copy = {malloc(size), size};
    memcpy(copy.data, data, size);
    product file;
    bake_error error;
    if (parse_product("input", copy, &(io_context){.run = &single_thread_run}, &file, &error) == BAKE_OK)
        evaluate_product(&file);
    free_product(&file);
    free(copy.data);
    return 0;
}
