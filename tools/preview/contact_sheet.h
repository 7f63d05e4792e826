/* A labeled contact sheet of any product, drawn without OpenGL. */
#pragma once
#include "product/product.h"

typedef struct sheet_options {
    uint32_t face, level; /* Of a cube: 1 + the one to show, or 0 for all. */
    float gain;           /* On top of the exposure that suits the file. */
} sheet_options;

bake_bitmap draw_sheet(const product *baked, const char *name, sheet_options options);
