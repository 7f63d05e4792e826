/* Cube map files: prefiltered, irradiance and skybox. */
#pragma once
#include <bake/sh.h>

#include "product/product.h"
#include "product/texture_output.h"

typedef struct cube_content {
    const product_type *type;
    bake_texture *cube;                              /* Writing changes it to fit the format and the target. */
    const bake_prefilter_options *prefilter_options; /* Prefiltered cubes only. */
    const bake_sh *radiance;                         /* Optional; Filament's KTX1 carries it. */
} cube_content;

/* A 2D image container receives each level as a lat-long image or, if the path has a face name, as six face images. */
bake_status write_cube_product(const texture_output *output, const cube_content *content, bake_error *error);

/* The size, level count and roughness curve of a cube that has been read. */
static inline bake_prefilter_options *get_prefilter_options(const product *file) {
    return file->data;
}

/* Returns the path of a level's image: `base_path` for level 0, and with _m<level> before the extension otherwise.
 * Release it with free(). Returns nullptr if allocation fails. */
char *make_level_path(const char *base_path, uint32_t level);
