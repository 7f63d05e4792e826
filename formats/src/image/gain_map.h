/* Reconstructs the HDR rendition of an Ultra HDR JPEG. */
#pragma once
#include <bake/texture.h>

#include "io/file.h"

/* `image` is the linear RGB primary image of the JPEG `file`, and is unchanged if the file has no gain map. The map is
 * applied at full boost. Warnings name `path`. */
bake_status apply_gain_map(const char *path, bake_bytes file, const io_context *context, bake_texture *image,
                           bake_error *error);
