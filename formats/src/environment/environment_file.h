/* The reader for every ENV argument. */
#pragma once
#include <bake/environment.h>

#include "environment/layout.h"
#include "io/file.h"

/* Applied in this order. */
typedef struct environment_options {
    environment_layout layout;
    float exposure;           /* Stops. */
    float clamp;              /* The largest value to keep, or INFINITY. */
    bool mirror;              /* Swaps +Z and -Z. */
    float rotation;           /* Degrees about +Y, counter-clockwise from above. */
    const char *layout_label; /* What messages call `layout`, such as the caller's option name. */
} environment_options;

/* `source` is a color such as "1,1,1", an image, one of six face images, or a cube in KTX2, KTX1 or DDS. Bad pixels
 * are repaired and counted in one warning. */
bake_status read_environment(const char *source, const environment_options *options, const io_context *context,
                             bake_environment *out, bake_error *error);
