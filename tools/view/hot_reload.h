/* Reloads the assets while the window is open. */
#pragma once
#include "view/asset_set.h"
#include "view/render_context.h"

typedef struct asset_reloader {
    asset_set *assets;
    render_context context;
    char **paths; /* The operands, followed by the dropped files. */
    size_t path_count;
    uint64_t file_fingerprint;
    bake_error load_error; /* The text that context.load_error points to. */
} asset_reloader;

/* Takes ownership of `assets`, which were loaded from cli.operands. */
void init_reloader(asset_reloader *reloader, asset_set *assets);

/* Requires a current OpenGL context. */
void free_reloader(asset_reloader *reloader);

/* On failure, keeps the current assets, prints the error and sets context.load_error. */
bake_status reload_assets(asset_reloader *reloader);

/* Reloads with additional files, and switches to any view mode that they make available. If loading fails, `paths` are
 * discarded. */
void add_files(asset_reloader *reloader, const char *const *paths, size_t path_count);

/* Returns whether any input file has changed since the previous call. */
bool poll_file_changes(asset_reloader *reloader);
