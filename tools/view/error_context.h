/* Adds a file name to an error message. */
#pragma once
#include "core/status.h"

/* Returns `status`. If it is a failure, prefixes the message with `path`, as cli_check does. */
static inline bake_status add_error_context(bake_status status, const char *path, bake_error *error) {
    if (status != BAKE_OK && error) set_error(error, status, "%s: %s", path, error->message);
    return status;
}
