#include "view/lighting.h"

#include <bake/table.h>

#include "cli/state.h"
#include "core/status.h"
#include "options/environment_options.h"
#include "preview/landscape.h"
#include "product/cube_product.h"
#include "product/prt_product.h"
#include "product/sh_product.h"
#include "product/wavelet_product.h"
#include "view/error_context.h"
#include "view/view_state.h"

/* The fraction of the minimum non-negative window that PRT uses. The full window also blurs the sun's shadows, and
 * smooth transfer functions hide the remaining ringing. */
constexpr float WINDOW_FRACTION = 0.7F;

/* Returns nullptr if the product is absent, or if --furnace overrides it. */
static const bake_texture *find_environment_texture(const asset_set *assets, product_kind kind) {
    return has_product(assets, kind) && !state.is_furnace ? &assets->products[kind].texture : nullptr;
}

static bake_status convert_sh_to_environment(const bake_sh *sh, bake_environment *out, bake_error *error) {
    constexpr int HEIGHT = 128;
    constexpr int WIDTH = 2 * HEIGHT;
    *out = (bake_environment){};
    TRY(bake_texture_create(bake_image_shape(WIDTH, HEIGHT, 3), &out->image, error));
    bake_vec3 *pixels = (bake_vec3 *)out->image.texels;
    for (uint32_t y = 0; y < HEIGHT; y++)
        for (uint32_t x = 0; x < WIDTH; x++)
            *pixels++ = bake_max(bake_sh_evaluate(sh, bake_environment_direction(out, x, y)), bake_v3(0, 0, 0));
    return BAKE_OK;
}

static bake_status load_environment(asset_set *assets, bake_environment *out, bake_error *error) {
    static const product_kind kinds_by_detail[] = {PRODUCT_PREFILTERED, PRODUCT_SKYBOX, PRODUCT_WAVELET_LIGHT,
                                                   PRODUCT_SH, PRODUCT_IRRADIANCE};
    assets->has_environment = true;
    const char *source = state.is_furnace ? "1,1,1" : assets->environment_source;
    if (source) return add_error_context(cli_try_read_environment(source, out, error), source, error);
    for (size_t i = 0; i < sizeof kinds_by_detail / sizeof *kinds_by_detail; i++) {
        if (!has_product(assets, kinds_by_detail[i])) continue;
        const product *file = &assets->products[kinds_by_detail[i]];
        if (file->kind == PRODUCT_SH) return convert_sh_to_environment(get_sh(file), out, error);
        const uint32_t height = file->texture.width < 32 ? 64 : 2 * file->texture.width;
        return bake_environment_from_cube(&file->texture, height, &cli.run, out, error);
    }
    assets->has_environment = false;
    *out = generate_landscape(256);
    return BAKE_OK;
}

/* Returns 0 if the product is absent. */
static uint32_t get_prt_band_count(const asset_set *assets, product_kind kind) {
    const prt_data *data = get_prt_data(&assets->products[kind]);
    return data ? data->prt.band_count : 0;
}

static bake_status prepare_sh(asset_set *assets, const bake_environment *environment, bake_error *error) {
    if (has_product(assets, PRODUCT_SH) && !state.is_furnace)
        assets->sh = *get_sh(&assets->products[PRODUCT_SH]);
    else
        TRY(bake_sh_project(environment, 5, &cli.run, &assets->sh, error));

    const uint32_t diffuse_band_count = get_prt_band_count(assets, PRODUCT_PRT);
    const uint32_t glossy_band_count = get_prt_band_count(assets, PRODUCT_GLOSSY);
    const uint32_t band_count = diffuse_band_count > glossy_band_count ? diffuse_band_count : glossy_band_count;
    if (band_count == 0) return BAKE_OK;
    assets->prt_light = assets->sh;
    if (band_count > assets->sh.band_count)
        TRY(bake_sh_project(environment, band_count, &cli.run, &assets->prt_light, error));
    assets->prt_light.band_count = band_count;
    assets->prt_window_strength = WINDOW_FRACTION * bake_sh_least_window(&assets->prt_light);
    return BAKE_OK;
}

static bake_status prepare_cubes(asset_set *assets, const bake_environment *environment, bake_error *error) {
    assets->skybox = find_environment_texture(assets, PRODUCT_SKYBOX);
    assets->irradiance_cube = find_environment_texture(assets, PRODUCT_IRRADIANCE);
    assets->prefiltered_cube = find_environment_texture(assets, PRODUCT_PREFILTERED);
    if (assets->prefiltered_cube) {
        assets->prefilter_options = *get_prefilter_options(&assets->products[PRODUCT_PREFILTERED]);
        return BAKE_OK;
    }
    assets->prefilter_options = bake_prefilter_default_options();
    assets->prefiltered_cube = &assets->fallback_cube;
    return bake_prefilter(environment, &assets->prefilter_options, &cli.run, &assets->fallback_cube, error);
}

static bake_status prepare_wavelet_environment(asset_set *assets, const bake_environment *environment,
                                               bake_error *error) {
    const wavelet_data *data = get_wavelet_data(&assets->products[PRODUCT_WAVELET]);
    if (!data) return BAKE_OK;
    return bake_wavelet_sky_create(environment, data->wavelet.size, &cli.run, &assets->wavelet_environment, error);
}

static bake_status prepare_brdf_table(asset_set *assets, bake_table_kind table_kind, product_kind kind,
                                      bake_error *error) {
    if (has_product(assets, kind)) {
        assets->brdf_tables[table_kind] = &assets->products[kind].texture;
        return BAKE_OK;
    }
    bake_table_options options = bake_table_default_options();
    options.kind = table_kind;
    assets->brdf_tables[table_kind] = &assets->fallback_tables[table_kind];
    return bake_table(&options, &cli.run, &assets->fallback_tables[table_kind], error);
}

bake_status prepare_lighting(asset_set *assets, bake_error *error) {
    bake_environment environment;
    TRY(load_environment(assets, &environment, error));
    bake_status status = prepare_sh(assets, &environment, error);
    if (status == BAKE_OK) status = prepare_cubes(assets, &environment, error);
    if (status == BAKE_OK) status = prepare_wavelet_environment(assets, &environment, error);
    bake_environment_free(&environment);
    TRY(status);
    TRY(prepare_brdf_table(assets, BAKE_TABLE_SPLIT_SUM, PRODUCT_SPLIT_SUM, error));
    return prepare_brdf_table(assets, BAKE_TABLE_KULLA_CONTY, PRODUCT_KULLA_CONTY, error);
}
