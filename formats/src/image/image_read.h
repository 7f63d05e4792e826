/* Reads ordinary images. */
#pragma once
#include <bake/scene.h>
#include <bake/texture.h>

#include "image/image_decoder.h"
#include "io/file.h"

/* Reads linear Rec. 709 RGB, applying a PNG's gamma and a JPEG's gain map. Gray is repeated and alpha is dropped.
 * `envmap` is optional. */
bake_status read_image(const char *path, const io_context *context, bake_texture *out, exr_envmap *envmap,
                       bake_error *error);

/* Reads a material texture with straight alpha. Integer samples are unchanged, as glTF requires, and float samples are
 * converted to sRGB.
 *
 * Decodes `bytes` if there are any, and otherwise the file `path`. The extension of `path` identifies a format without
 * a magic number, and the file is read if OpenImageIO cannot decode that format from memory. Concurrent calls are safe
 * if `bytes` is given and context->run has one thread. */
bake_status read_bitmap(const char *path, bake_bytes bytes, const io_context *context, bake_bitmap *out,
                        bake_error *error);

/* Whether bake was built with libktx. If not, read_bitmap returns BAKE_ERROR_INSTALLATION for KTX2. */
bool has_basis_decoder(void);
