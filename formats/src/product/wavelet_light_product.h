/* An environment's wavelet terms, as JSON. */
#pragma once
#include <bake/wavelet.h>

#include "product/product.h"

#include <stdio.h>

#define HAAR_BASIS "Haar on cube faces, +1 and -1, coarse to fine"

/* Reads and validates the cube size in the metadata of a light or of transport. */
bake_status read_wavelet_size(const cJSON *metadata, uint32_t *out, bake_error *error);

/* Writes the first `term_count` of a light that has all of its terms. */
bake_status write_wavelet_light_product(FILE *file, const bake_wavelet_light *light, uint32_t term_count,
                                        const cJSON *settings, bake_error *error);

/* The product's texture is the cube that the terms add up to. */
static inline bake_wavelet_light *get_wavelet_light(const product *file) {
    return file->data;
}
