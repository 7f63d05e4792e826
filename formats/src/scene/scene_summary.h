/* Describes a source scene, for bake-info. */
#pragma once
#include "io/file.h"

#include <cjson/cJSON.h>

/* The caller deletes `*out`. */
bake_status summarize_scene(const char *path, const io_context *context, cJSON **out, bake_error *error);
