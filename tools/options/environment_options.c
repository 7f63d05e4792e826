#include "options/environment_options.h"

#include "cli/messages.h"
#include "cli/parser.h"
#include "cli/state.h"
#include "environment/environment_file.h"
#include "io/path.h"
#include "product/product.h"
#include "product/product_file.h"
#include "product/registry.h"
#include "product/sh_product.h"
#include "product/wavelet_light_product.h"

static environment_options options = {.clamp = INFINITY, .layout_label = "--layout"};
static const char *const layout_names[] = {"auto", "latlong", "cross", "strip", "angular", "faces", nullptr};

const cli_option cli_environment_options[] = {
    {"layout", CLI_CHOICE, &options.layout, "NAME", "how the sky is laid out", .choices = layout_names},
    {"rotate", CLI_NUMBERS, &options.rotation, "DEGREES", "rotate the sky about +Y, counter-clockwise from above",
     .low = -3600, .high = 3600},
    {"mirror", CLI_FLAG, &options.mirror,
     .help = "flip the sky from left to right (swap +Z and -Z) before rotating it"},
    {"clamp", CLI_NUMBERS, &options.clamp, "MAX", "dim pixels above this; no bake needs it", 1e-30, 1e30,
     .default_text = "none"},
    {}};

const cli_option cli_exposure_options[] = {{"exposure", CLI_NUMBERS, &options.exposure, "STOPS",
                                            "multiply the sky by 2^STOPS, before --clamp", .low = -60, .high = 60},
                                           {}};

bake_status cli_try_read_environment(const char *source, bake_environment *out, bake_error *error) {
    return read_environment(source, &options, &cli.io, out, error);
}

bake_environment cli_read_environment(const char *source) {
    bake_environment environment;
    cli_check(cli_try_read_environment(source, &environment, &cli.error), source);
    return environment;
}

void cli_reject_environment_options(const char *reason) {
    cli_reject_options(cli_environment_options, reason);
    cli_reject_options(cli_exposure_options, reason);
}

static product read_baked_light(const char *path, product_kind kind) {
    product file;
    cli_reject_environment_options(CLI_ALREADY_BAKED);
    cli_check(read_product(path, &cli.io, &file, &cli.error), path);
    if (file.kind != kind)
        cli_fail_usage("%s is of the kind %s; here the light must be a sky, or %s", path, get_product_name(file.kind),
                       get_product_name(kind));
    return file;
}

bake_sh cli_read_sh_light(const char *source, uint32_t band_count) {
    bake_sh light;
    if (has_extension(source, ".json")) {
        product file = read_baked_light(source, PRODUCT_SH);
        light = *get_sh(&file);
        free_product(&file);
    } else {
        bake_environment environment = cli_read_environment(source);
        cli_check(bake_sh_project(&environment, band_count, &cli.run, &light, &cli.error), source);
        bake_environment_free(&environment);
    }
    return light;
}

bake_wavelet_light cli_read_wavelet_light(const char *source, uint32_t size, uint32_t term_limit) {
    bake_wavelet_light light;
    if (has_extension(source, ".json")) {
        product file = read_baked_light(source, PRODUCT_WAVELET_LIGHT);
        light = *get_wavelet_light(&file);
        if (light.term_count > term_limit) light.term_count = term_limit;
        get_wavelet_light(&file)->terms = nullptr;
        free_product(&file);
    } else {
        bake_environment environment = cli_read_environment(source);
        bake_wavelet_sky *wavelet_sky;
        cli_check(bake_wavelet_sky_create(&environment, size, &cli.run, &wavelet_sky, &cli.error), source);
        cli_check(bake_wavelet_light_from_sky(wavelet_sky, nullptr, term_limit, &light, &cli.error), source);
        bake_wavelet_sky_free(wavelet_sky);
        bake_environment_free(&environment);
    }
    return light;
}
