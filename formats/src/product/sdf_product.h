/* Distance volume files. */
#pragma once
#include <bake/sdf.h>

#include "product/product.h"
#include "product/texture_output.h"

/* Overwrites sdf->distances with the stored values, clamped to `range` if that is above 0. */
bake_status write_sdf_product(const texture_output *output, bake_sdf *sdf, float range, bake_error *error);

/* After reading, it borrows the product's texture and has no report. */
static inline bake_sdf *get_sdf(const product *file) {
    return file->data;
}
