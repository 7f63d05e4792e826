/* Selects the decoder or encoder for an image. */
#pragma once
#include <bake/scene.h>

#include "image/image_decoder.h"
#include "image/image_module.h"
#include "io/file.h"

/* `type` is FILE_EXR or FILE_PNG. Returns nullptr on failure. */
const image_encoder *load_image_encoder(file_type type, bake_error *error);

typedef struct image_reader {
    file_type type;
    const image_decoder *decoder;
    void *image;
    image_info info;
    bake_bytes file; /* Owned, if the decoder reads from memory and the caller gave only a path. */
} image_reader;

/* Opens `bytes` if there are any, and otherwise the file `path`. Rejects images above the size limits. */
bake_status open_image_reader(const char *path, bake_bytes bytes, const io_context *context, image_reader *out,
                              bake_error *error);
void close_image_reader(image_reader *reader);

/* For an image with integer samples. The caller frees out->texels even on failure. */
bake_status read_integer_bitmap(const image_reader *reader, bake_bitmap *out, bake_error *error);
