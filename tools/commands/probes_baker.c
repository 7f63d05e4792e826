#include "cli/files.h"
#include "cli/finish.h"
#include "cli/messages.h"
#include "cli/option.h"
#include "cli/parser.h"
#include "cli/state.h"
#include "commands/baker.h"
#include "io/file.h"
#include "io/path.h"
#include "options/environment_options.h"
#include "options/light_options.h"
#include "options/noise_options.h"
#include "options/scene_options.h"
#include "options/texture_options.h"
#include "product/engine_target.h"
#include "product/probes_product.h"
#include "product/product.h"
#include "product/texture_output.h"
#include "scene/import_options.h"

static const char *const light_names[] = {"all", "indirect", "bounced", nullptr};

static bake_probes_options probe_options;
static uint32_t target_index;
static float grid[3];
static texture_output output;

static const char *get_target_name(uint32_t index) {
    return cli_get_target_name(TARGET_PROBES, index);
}

static const cli_option options[] = {
    {"grid", CLI_NUMBERS, grid, "X,Y,Z", "probes along each axis", 1, BAKE_PROBES_MAX_COUNT, 3,
     .default_text = "from the scene"},
    {"spacing", CLI_NUMBERS, &probe_options.spacing, "S", "the distance between probes, roughly", 1e-30, 1e30,
     .default_text = "from --grid"},
    {"bands", CLI_COUNT, &probe_options.band_count, "N", "SH bands, 2 or 3", .low = 2, .high = 3},
    {"samples", CLI_COUNT, &probe_options.sample_count, "N", "paths per probe, in steps of 1024", .low = 1,
     .high = BAKE_PROBES_MAX_SAMPLES, .default_text = "from --noise"},
    CLI_NOISE_OPTIONS(probe_options, "probe", BAKE_PROBES_MAX_SAMPLES),
    {"light", CLI_CHOICE, &probe_options.light, "WHICH",
     "indirect leaves out what punctual lights give directly, and bounced the sky's and emitters' too",
     .choices = light_names},
    {"window", CLI_FLAG, &probe_options.is_windowed,
     .help = "blur each probe until it is nowhere negative, for shaders that do not clamp"},
    {"target", CLI_CHOICE, &target_index, "ENGINE", "write one .ktx2 in an engine's layout",
     .get_choice = get_target_name},
    {}};

static const cli_command command = {
    .name = "bake-probes",
    .operands = "SCENE -o FILE",
    .summary = "Bakes an irradiance volume: grids of SH probes, with visibility maps that prevent light leaks.",
    .example = "bake-probes level.glb --env sky.hdr -o level.probes.json",
    .min_operands = 1,
    .max_operands = 1,
    .output_help = "the .json manifest, with three textures beside it; .ktx2 with --target",
    .tables = {options, cli_bounds_options, cli_light_options, cli_sun_options, cli_path_options,
               cli_environment_options, cli_exposure_options, cli_compress_options, cli_albedo_options,
               cli_missing_texture_options, cli_scene_options, shard_options}};

static void set_defaults(void) {
    probe_options = bake_probes_default_options();
}

static bool validate_options(void) {
    if (cli_is_given("grid") && cli_is_given("spacing")) cli_fail_usage("give --grid or --spacing, not both");
    for (int axis = 0; axis < 3; axis++) {
        probe_options.grid[axis] = (uint32_t)grid[axis];
        if ((float)probe_options.grid[axis] != grid[axis]) cli_fail_usage("--grid: %g is not an integer", grid[axis]);
    }
    cli_validate_noise_options();
    probe_options.is_single_grid = get_engine_target(TARGET_PROBES, target_index)->probes != PROBES_NATIVE;
    probe_options.has_bounds = cli_get_bounds(&probe_options.bounds);
    return true;
}

static void stage_output(void) {
    const engine_target *engine = get_engine_target(TARGET_PROBES, target_index);
    if (engine->probes != PROBES_NATIVE && !has_extension(cli.output, ".ktx2"))
        cli_fail_usage("-o %s: --target %s writes one texture, so the name must end in .ktx2", cli.output,
                       engine->name);
    if (engine->probes == PROBES_NATIVE) cli_require_extension("-o", cli.output, ".json");
    output = cli_stage_product(cli.output, engine);
}

static void warn_if_dark(const bake_probes *probes, uint32_t invalid_count) {
    const uint32_t count = bake_probe_total_count(probes);
    uint32_t black_count = 0;
    for (uint32_t probe = 0; probe < count; probe++)
        black_count += bake_largest(*bake_probe_coefficients(probes, probe)) <= 0;
    if (2 * invalid_count > count)
        report_warning(
            &cli.io,
            "%s: %u of %u probes are inside geometry, where no light reaches; check --bounds, and that the lights "
            "are not shut out",
            cli.operands[0], invalid_count, count);
    else if (2 * black_count > count)
        report_warning(&cli.io, "%s: no light reaches %u of %u probes; check that the lights are not shut out",
                       cli.operands[0], black_count, count);
}

static void bake(product *result) {
    probe_options.lighting = cli_read_lighting();
    bake_scene scene = cli_read_scene(cli.operands[0], DETAIL_EMISSION, DIFFUSE_TEXTURE_SIZE);
    cli_require_light(&scene, cli.operands[0]);
    cli_check(bake_probes_from_scene(&scene, &probe_options, &cli.run, get_probes(result), &cli.error),
              cli.operands[0]);
    bake_scene_free(&scene);
}

static void save(product *result) {
    const bake_probes probes = *get_probes(result);
    output.settings = cli_get_settings();
    const uint32_t invalid_count = count_invalid_probes(&probes);
    warn_if_dark(&probes, invalid_count);
    float scale;
    cli_check(write_probes_product(&output, &probes, &scale, &cli.error), cli.output);
    if (scale != 1)
        report_warning(&cli.io,
                       "%s: the light was divided by %g to fit the texture; multiply the volume's intensity by that",
                       cli.output, scale);
    char layout[64];
    format_probe_layout(&probes, layout, sizeof layout);
    cli_finish("%s, %u inside geometry%s", layout, invalid_count, cli_report_noise());
}

const baker probes_baker = {PRODUCT_PROBES, &command, set_defaults, validate_options, stage_output, bake, save};
