/* SH files. */
#pragma once
#include <bake/sh.h>

#include "product/engine_target.h"
#include "product/product.h"

#include <stdio.h>

#define SH_BASIS "real, orthonormal, polar axis Z, no Condon-Shortley phase, index l(l+1)+m"

extern const char *const quantity_names[2]; /* Radiance, and irradiance / pi. */

/* Converts radiance coefficients to those that `style` stores. */
bake_sh apply_sh_style(const bake_sh *radiance, sh_style style);

typedef struct sh_content {
    bake_sh radiance; /* Already windowed. */
    float window;
    bake_sh_error accuracy;
    sh_style style;
} sh_content;

/* As GLSL if `path` ends in .glsl, and otherwise as JSON. */
bake_status write_sh_product(FILE *file, const char *path, const sh_content *content, const cJSON *settings,
                             bake_error *error);

/* As radiance. */
static inline bake_sh *get_sh(const product *file) {
    return file->data;
}
