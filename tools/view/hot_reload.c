#include "view/hot_reload.h"

#include "cli/messages.h"
#include "cli/platform.h"
#include "cli/state.h"
#include "core/status.h"
#include "view/assets.h"
#include "view/auto_exposure.h"
#include "view/renderer.h"
#include "view/view_defaults.h"

#include <stdlib.h>
#include <string.h>

/* Hashes the inode, size and modification time of every file that has been read, including textures. */
static uint64_t compute_file_fingerprint(void) {
    uint64_t fingerprint = 0;
    for (size_t i = 0; i < cli.inputs.count; i++) {
        const file_status status = get_file_status(cli.inputs.items[i]);
        if (status.exists) fingerprint = fingerprint * 31 + status.inode + status.size + status.modification_time;
    }
    return fingerprint;
}

bool poll_file_changes(asset_reloader *reloader) {
    const uint64_t previous_fingerprint = reloader->file_fingerprint;
    reloader->file_fingerprint = compute_file_fingerprint();
    return reloader->file_fingerprint != previous_fingerprint;
}

static void append_paths(asset_reloader *reloader, const char *const *paths, size_t path_count) {
    reloader->paths =
        require_allocation(realloc(reloader->paths, (reloader->path_count + path_count) * sizeof *reloader->paths));
    for (size_t i = 0; i < path_count; i++)
        reloader->paths[reloader->path_count++] = require_allocation(strdup(paths[i]));
}

static void remove_last_paths(asset_reloader *reloader, size_t path_count) {
    for (size_t i = 0; i < path_count; i++) free(reloader->paths[--reloader->path_count]);
}

void init_reloader(asset_reloader *reloader, asset_set *assets) {
    *reloader =
        (asset_reloader){.assets = assets, .context.assets = assets, .file_fingerprint = compute_file_fingerprint()};
    append_paths(reloader, cli.operands, cli.operand_count);
}

void free_reloader(asset_reloader *reloader) {
    reset_render_context(&reloader->context, nullptr);
    free_assets(reloader->assets);
    remove_last_paths(reloader, reloader->path_count);
    free(reloader->paths);
    *reloader = (asset_reloader){};
}

/* A file can be overwritten with a product of another kind, which removes the product that an option refers to. */
static void reset_unavailable_options(const asset_set *assets) {
    if (state.shadow_filter == SHADOW_SDF && !has_product(assets, PRODUCT_SDF)) state.shadow_filter = SHADOW_NONE;
    if (is_view_mode_available(assets, state.mode)) return;
    state.mode = choose_view_mode(assets);
    reset_camera(assets);
}

bake_status reload_assets(asset_reloader *reloader) {
    asset_set *assets;
    bake_error error;
    const bake_status status = load_assets((const char *const *)reloader->paths, reloader->path_count, &assets, &error);
    if (status != BAKE_OK) {
        set_error(&reloader->load_error, status, "error: %s", error.message);
        reloader->context.load_error = reloader->load_error.message;
        print_message("%s", reloader->load_error.message);
        return status;
    }
    const float exposure_bias = state.exposure - compute_auto_exposure(&reloader->context);
    free_assets(reloader->assets);
    reloader->assets = assets;
    reset_render_context(&reloader->context, assets);
    reset_unavailable_options(assets);
    state.exposure = compute_auto_exposure(&reloader->context) + exposure_bias;
    return BAKE_OK;
}

void add_files(asset_reloader *reloader, const char *const *paths, size_t path_count) {
    bool was_available[VIEW_MODE_COUNT];
    for (view_mode mode = 0; mode < VIEW_MODE_COUNT; mode++)
        was_available[mode] = is_view_mode_available(reloader->assets, mode);
    const bool had_reference = has_product(reloader->assets, PRODUCT_RENDER);
    append_paths(reloader, paths, path_count);
    if (reload_assets(reloader) != BAKE_OK) remove_last_paths(reloader, path_count);
    reloader->file_fingerprint = compute_file_fingerprint();

    const asset_set *assets = reloader->assets;
    const view_mode previous_mode = state.mode;
    for (view_mode mode = VIEW_SDF; mode < VIEW_MODE_COUNT; mode++)
        if (!was_available[mode] && is_view_mode_available(assets, mode)) state.mode = mode;
    if (state.mode == VIEW_SHEET || (state.mode == VIEW_UNLIT && assets->has_environment))
        state.mode = choose_view_mode(assets);
    const bool has_new_reference = has_product(assets, PRODUCT_RENDER) && !had_reference;
    if (has_new_reference) state.comparison = COMPARE_SPLIT;
    if (state.mode != previous_mode || has_new_reference) reset_camera(assets);
    if (state.mode != previous_mode) state.exposure = compute_auto_exposure(&reloader->context);
}
