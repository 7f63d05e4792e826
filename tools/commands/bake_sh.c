#include "cli/finish.h"
#include "cli/messages.h"
#include "cli/option.h"
#include "cli/parser.h"
#include "cli/state.h"
#include "options/environment_options.h"
#include "options/sh_options.h"
#include "options/texture_options.h"
#include "product/engine_target.h"
#include "product/sh_product.h"

#include <stdio.h>

int main(int argc, const char **argv) {
    uint32_t band_count = 3;
    bool irradiance = false;
    const cli_option options[] = {
        {"bands", CLI_COUNT, &band_count, "N", "bands, 1 to 32; N bands are N x N coefficients", .low = 1,
         .high = BAKE_SH_MAX_BANDS},
        {"irradiance", CLI_FLAG, &irradiance, .help = "store irradiance / pi in place of radiance"},
        {}};
    const cli_command command = {
        .name = "bake-sh",
        .operands = "ENV -o FILE",
        .summary = "Projects a sky onto spherical harmonics, and reports their error in irradiance.\n" CLI_ENV_HELP,
        .example = "bake-sh sky.hdr -o sky.sh.json",
        .min_operands = 1,
        .max_operands = 1,
        .output_help = "the .json or .glsl file to write",
        .tables = {options, cli_window_options, cli_target_options, cli_environment_options, cli_exposure_options}};
    cli_parse(&command, argc, argv);
    if (band_count > 3 && cli_get_target()->sh.basis == BASIS_POLYNOMIAL)
        cli_fail_usage("--bands: --target %s has at most 3", cli_get_target()->name);
    FILE *file = cli_stage_sh("-o", cli.output);

    bake_environment environment = cli_read_environment(cli.operands[0]);
    sh_content sh = cli_bake_sh(&environment, band_count, irradiance);
    cli_write_sh(file, cli.output, &sh, &environment, cli_get_settings());
    cli_finish("%u bands%s, irradiance error %.1f%% RMS and %.1f%% at worst", band_count,
               sh.window > 0 ? ", windowed" : "", 100 * sh.accuracy.rms, 100 * sh.accuracy.worst);
    bake_environment_free(&environment);
    return 0;
}
