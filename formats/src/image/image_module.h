/* The C interface of OpenImageIO. It is a separate module because loading that library takes longer than many bakes. */
#pragma once
#include "image/image_decoder.h"

#include <stdio.h>

/* Writes RGB or R pixels of info->type, with info->metadata. */
typedef struct image_encoder {
    bake_status (*write)(FILE *file, const image_info *info, const void *pixels, uint32_t thread_count,
                         bake_error *error);
} image_encoder;

/* The image_encoder that the OpenEXR module exports. */
#define ENCODER_MODULE_SYMBOL "module_encoder"

typedef struct image_module {
    image_decoder decoder;
    image_encoder png_encoder; /* For SAMPLE_UINT16. */
} image_module;

#define IMAGE_MODULE_SYMBOL "image_module_functions"
