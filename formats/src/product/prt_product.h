/* PRT files, diffuse and glossy. */
#pragma once
#include <bake/prt.h>

#include "mesh/size_limit.h"
#include "product/product.h"
#include "scene/mesh_template.h"

#include <stdio.h>

typedef struct prt_content {
    const bake_prt *prt;
    const mesh_template *mesh;
    const bake_vec3 *baked_colors; /* Optional: irradiance / pi at each vertex, over `lit_scale`, and at most 1. */
    float color_scale;
} prt_content;

/* Leaves out compressed matrices, whose size depends on the bake. */
baked_data_size get_prt_size(const bake_prt_options *options, bool is_compressed);

bake_status write_prt_product(FILE *file, const prt_content *content, const cJSON *settings, bake_error *error);

typedef struct prt_data {
    bake_prt prt;
    /* Only while baking and merging. */
    mesh_template mesh;
    bake_sh light; /* For vertex colors. */
} prt_data;

static inline prt_data *get_prt_data(const product *file) {
    return file->data;
}
