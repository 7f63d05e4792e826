/* Finds the files that a scene refers to. */
#pragma once
#include "io/file.h"

#include <limits.h>

/* Resolves a path that Windows or macOS may have written. Unless it exists as given, converts backslashes and matches
 * each component case-insensitively. Returns whether the resulting path exists. */
bool resolve_asset_path(char *path);

/* Finds the file that an asset at `asset_path` refers to as `name`: relative to the asset as in resolve_asset_path or,
 * failing that, by its base name in the asset's directory. Returns whether it exists; `out` is always set. A URI is
 * percent-decoded. Each path that does not exist is reported to `context`. */
bool find_asset_file(const char *asset_path, const char *name, bool is_uri, const io_context *context,
                     char out[PATH_MAX]);
