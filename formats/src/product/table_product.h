/* BRDF table files. */
#pragma once
#include <bake/table.h>

#include "product/texture_output.h"

/* `sheen` is the split-sum table for the third channel that the target wants, or nullptr. */
bake_status write_table_product(const texture_output *output, bake_table_kind kind, const bake_texture *table,
                                const bake_texture *sheen, bake_error *error);
