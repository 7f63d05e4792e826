/* The table of product types. */
#pragma once
#include "product/product.h"

const product_type *get_product_type(product_kind kind);

static inline const char *get_product_name(product_kind kind) {
    return get_product_type(kind)->name;
}

/* Sets out->kind and allocates zeroed data. The other members are unchanged. */
bake_status init_product(product_kind kind, product *out, bake_error *error);
void free_product(product *file);
