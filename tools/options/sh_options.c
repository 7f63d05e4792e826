#include "options/sh_options.h"

#include "cli/files.h"
#include "cli/messages.h"
#include "cli/parser.h"
#include "cli/report.h"
#include "cli/state.h"
#include "io/path.h"
#include "options/texture_options.h"

typedef enum windowing { WINDOW_NONE, WINDOW_AUTO, WINDOW_IRRADIANCE } windowing;

static windowing window;
static const char *const window_names[] = {"none", "auto", "irradiance", nullptr};

const cli_option cli_window_options[] = {
    {"window", CLI_CHOICE, &window, "MODE",
     "blur SH just enough that nothing is negative, in what is stored (auto) or only in its irradiance",
     .choices = window_names, .default_text = "none; auto for filament"},
    {}};

FILE *cli_stage_sh(const char *flag, const char *path) {
    if (!cli_is_given("window") && cli_get_target()->cube.is_cmgen_compatible) window = WINDOW_AUTO;
    if (!path) return nullptr;
    if (!has_extension(path, ".json") && !has_extension(path, ".glsl"))
        cli_fail_usage("%s %s: the name must end in .json or .glsl", flag, path);
    return cli_stage_output(path);
}

sh_content cli_bake_sh(const bake_environment *environment, uint32_t band_count, bool irradiance) {
    sh_content content = {.style = cli_get_target()->sh};
    content.style.irradiance |= irradiance;
    cli_check(bake_sh_project(environment, band_count, &cli.run, &content.radiance, &cli.error), cli.operands[0]);
    if (window != WINDOW_NONE) {
        bake_sh windowed_quantity = content.radiance;
        if (content.style.irradiance || window == WINDOW_IRRADIANCE) bake_sh_convolve_cosine(&windowed_quantity);
        content.window = bake_sh_least_window(&windowed_quantity);
        bake_sh_window(&content.radiance, content.window);
    }
    return content;
}

void cli_write_sh(FILE *file, const char *path, sh_content *content, const bake_environment *environment,
                  const cJSON *settings) {
    cli_check(bake_sh_irradiance_error(&content->radiance, environment, &cli.run, &content->accuracy, &cli.error),
              cli.operands[0]);
    cli_record_estimate("irradiance_rms", content->accuracy.rms);
    cli_record_estimate("irradiance_worst", content->accuracy.worst);
    const bake_status status = write_sh_product(file, path, content, settings, &cli.error);
    if (status == BAKE_ERROR_DATA) cli_fail("%s: %s; lower --exposure", path, cli.error.message);
    cli_check(status, path);
}
