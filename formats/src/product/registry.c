#include "product/registry.h"

#include "core/status.h"

#include <stdlib.h>

const product_type *get_product_type(product_kind kind) {
#define LIST_TYPE(name, type) &(type),
    static const product_type *const types[PRODUCT_KIND_COUNT] = {FOR_EACH_PRODUCT(LIST_TYPE)};
    return types[kind];
}

bake_status init_product(product_kind kind, product *out, bake_error *error) {
    out->kind = kind;
    out->data = allocate_array(get_product_type(kind)->data_size, 1);
    return out->data ? BAKE_OK : set_memory_error(error);
}

void free_product(product *file) {
    const product_type *type = get_product_type(file->kind);
    if (file->data && type->free_data) type->free_data(file);
    free(file->data);
    cJSON_Delete(file->metadata);
    bake_texture_free(&file->texture);
    *file = (product){};
}
