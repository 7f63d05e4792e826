/* The destination of a texture product. */
#pragma once
#include "container/container.h"
#include "image/pixel_format.h"
#include "io/compression.h"
#include "product/engine_target.h"

#include <cjson/cJSON.h>
#include <stdio.h>

/* Where and how a texture is to be written. */
typedef struct texture_output {
    FILE *file;
    const container *container;
    const pixel_format *format;
    const engine_target *engine;
    const cJSON *settings;
    const bake_run *run;
    compression compression;
    const char *path;
    /* Opens an additional output, such as a sidecar or one level of a cube as an image. The callback owns the stream.
     */
    bake_status (*open_file)(void *user, const char *path, FILE **out, bake_error *error);
    void *user;
} texture_output;
