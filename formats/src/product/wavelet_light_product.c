#include "product/wavelet_light_product.h"

#include "core/status.h"
#include "io/bytes.h"
#include "io/metadata.h"

#include <stdlib.h>

bake_status read_wavelet_size(const cJSON *metadata, uint32_t *out, bake_error *error) {
    size_t size;
    json_read_count(json_get(metadata, "size"), &size);
    *out = (uint32_t)size;
    return size >= BAKE_WAVELET_MIN_SIZE && size <= BAKE_WAVELET_MAX_SIZE && !(size & (size - 1))
               ? BAKE_OK
               : set_corrupt_error(error, "its size is missing");
}

bake_status write_wavelet_light_product(FILE *file, const bake_wavelet_light *light, uint32_t term_count,
                                        const cJSON *settings, bake_error *error) {
    cJSON *root = create_metadata(wavelet_light_product.name, settings);
    cJSON_AddStringToObject(get_conventions(root), "basis", HAAR_BASIS);
    cJSON_AddNumberToObject(root, "size", light->size);
    cJSON_AddItemToObject(root, "error", json_create_float(bake_wavelet_light_error(light, term_count)));
    cJSON *errors = cJSON_AddArrayToObject(root, "errors"), *terms = cJSON_AddArrayToObject(root, "coefficients");
    for (uint32_t count = 25; count < light->term_count; count *= 2) {
        cJSON *row = json_append_object(errors);
        cJSON_AddNumberToObject(row, "terms", count);
        cJSON_AddItemToObject(row, "error", json_create_float(bake_wavelet_light_error(light, count)));
    }
    for (const bake_light_term *term = light->terms; term < light->terms + term_count; term++) {
        cJSON *entry = json_append_object(terms);
        cJSON_AddNumberToObject(entry, "index", term->index);
        cJSON_AddItemToObject(entry, "energy", json_create_vec3(term->energy));
        cJSON_AddItemToObject(entry, "x", json_create_vec3(term->moments.x));
        cJSON_AddItemToObject(entry, "y", json_create_vec3(term->moments.y));
        cJSON_AddItemToObject(entry, "z", json_create_vec3(term->moments.z));
    }
    const bake_status status = json_write(file, root, error);
    cJSON_Delete(root);
    return status;
}

static bake_status read_wavelet_light(const product_source *, product *out, bake_error *error) {
    bake_wavelet_light *light = get_wavelet_light(out);
    const cJSON *terms = json_get(out->metadata, "coefficients"), *entry;
    TRY(read_wavelet_size(out->metadata, &light->size, error));
    light->terms = allocate_array((size_t)cJSON_GetArraySize(terms), sizeof *light->terms);
    if (!light->terms) return set_memory_error(error);
    cJSON_ArrayForEach(entry, terms) {
        bake_light_term *term = &light->terms[light->term_count++];
        size_t index;
        if (!json_read_count(json_get(entry, "index"), &index) || index >= bake_wavelet_term_count(light->size) ||
            !json_read_vec3(json_get(entry, "energy"), &term->energy) ||
            !json_read_vec3(json_get(entry, "x"), &term->moments.x) ||
            !json_read_vec3(json_get(entry, "y"), &term->moments.y) ||
            !json_read_vec3(json_get(entry, "z"), &term->moments.z))
            return set_corrupt_error(error, "a term is incomplete");
        term->index = (uint32_t)index;
    }
    if (!light->term_count || light->term_count > bake_wavelet_term_count(light->size))
        return set_corrupt_error(error, "it has no terms, or too many");
    return bake_wavelet_light_to_cube(light, &out->texture, error);
}

static void free_wavelet_light(product *file) {
    free(get_wavelet_light(file)->terms);
}

const product_type wavelet_light_product = {.name = "wavelet-light",
                                            .storage = STORED_AS_JSON,
                                            .data_size = sizeof(bake_wavelet_light),
                                            .read = read_wavelet_light,
                                            .free_data = free_wavelet_light};
