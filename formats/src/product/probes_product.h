/* Irradiance volume files. */
#pragma once
#include <bake/probes.h>

#include "product/product.h"
#include "product/texture_output.h"

/* A manifest with its textures or, for an engine, one KTX2 whose invalid probes are filled. Values too large for that
 * texture are divided by `*scale`. */
bake_status write_probes_product(const texture_output *output, const bake_probes *probes, float *scale,
                                 bake_error *error);

/* Such as "8 x 4 x 8 probes" or "5120 probes in 3 grids". */
void format_probe_layout(const bake_probes *probes, char *text, size_t size);

uint32_t count_invalid_probes(const bake_probes *probes);

static inline bake_probes *get_probes(const product *file) {
    return file->data;
}
