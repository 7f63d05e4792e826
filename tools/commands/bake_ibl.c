#include <bake/cube.h>

#include "cli/finish.h"
#include "cli/messages.h"
#include "cli/option.h"
#include "cli/parser.h"
#include "cli/state.h"
#include "container/container.h"
#include "container/container_registry.h"
#include "io/file.h"
#include "io/file_type.h"
#include "options/environment_options.h"
#include "options/sh_options.h"
#include "options/texture_options.h"
#include "product/cube_product.h"
#include "product/engine_target.h"
#include "product/product.h"
#include "product/sh_product.h"
#include "product/texture_output.h"

#include <libdeflate.h>
#include <stdio.h>

static const char *const format_names[] = {"rgba16f", "rgba32f", "rgb9e5", "r11g11b10f", nullptr};

static bake_prefilter_options prefilter_options;
static uint32_t format, irradiance_size = 32, skybox_size;
static float skybox_blur;
static const char *irradiance_path, *skybox_path, *sh_path;

static const cli_option cube_options[] = {
    {"size", CLI_COUNT, &prefilter_options.size, "N", "texels along a face", .low = 1, .high = BAKE_CUBE_MAX_SIZE},
    {"levels", CLI_COUNT, &prefilter_options.level_count, "N", "mip levels, from a mirror to roughness 1", 1, 14,
     .default_text = "6, or the target's"},
    {"format", CLI_CHOICE, &format, "NAME", "the pixel format", .choices = format_names,
     .default_text = "rgba16f, or the target's"},
    {}};

static const cli_option extra_options[] = {
    {"irradiance", CLI_TEXT, &irradiance_path, "FILE", "also write the diffuse cube, irradiance / pi",
     .is_unrecorded = true},
    {"irradiance-size", CLI_COUNT, &irradiance_size, "N", "the size of that cube", .low = 1,
     .high = BAKE_CUBE_MAX_SIZE},
    {"skybox", CLI_TEXT, &skybox_path, "FILE", "also write a cube for the background", .is_unrecorded = true},
    {"skybox-size", CLI_COUNT, &skybox_size, "N", "the size of that cube", 1, BAKE_CUBE_MAX_SIZE,
     .default_text = "as fine as the sky, up to 2048"},
    {"skybox-blur", CLI_NUMBERS, &skybox_blur, "R", "the skybox's roughness; 0 is sharp", .high = 1},
    {"sh", CLI_TEXT, &sh_path, "FILE", "also write 3-band SH, as .json or .glsl", .is_unrecorded = true},
    {}};

static const cli_command command = {
    .name = "bake-ibl",
    .operands = "ENV -o FILE",
    .summary = "Prefilters a sky into a cube map with one roughness per mip level, without noise.\n" CLI_ENV_HELP,
    .example = "bake-ibl sky.hdr --target bevy -o specular.ktx2 --irradiance diffuse.ktx2",
    .min_operands = 1,
    .max_operands = 1,
    .output_help = "the cube: .ktx2, .ktx or .dds; or .exr, for a lat-long image of each level or, named like "
                   "sky_px.exr, six faces",
    .tables = {cli_target_options, cube_options, cli_compress_options, cli_lobe_options, extra_options,
               cli_window_options, cli_environment_options, cli_exposure_options}};

static void require_with(const char *name, const char *needed, bool is_present) {
    if (cli_is_given(name) && !is_present) cli_fail_usage("--%s needs %s", name, needed);
}

static void validate_options(const engine_target *engine) {
    require_with("irradiance-size", "--irradiance", irradiance_path);
    require_with("skybox-size", "--skybox", skybox_path);
    require_with("skybox-blur", "--skybox", skybox_path);
    require_with("window", "--sh", sh_path || engine->cube.is_cmgen_compatible);
    prefilter_options.curve = engine->cube.curve;
    prefilter_options.lobe = cli_get_lobe();
    if (!cli_is_given("levels"))
        prefilter_options.level_count = get_default_level_count(&engine->cube, prefilter_options.size);
    if (prefilter_options.level_count > bake_full_level_count(prefilter_options.size))
        cli_fail_usage("--levels: a cube of --size %u has at most %u", prefilter_options.size,
                       bake_full_level_count(prefilter_options.size));
    if (!cli_is_given("format") && engine->cube.formats && can_store_cubes(find_path_container(cli.output)))
        format = cli_find_choice(format_names, engine->cube.formats);
}

static void warn_if_unsupported(const char *path, const char *list, const char *word) {
    if (!list_contains(list, word))
        report_warning(&cli.io, "%s: the loader of --target %s does not read %s; it reads %s", path,
                       cli_get_target()->name, word, list);
}

/* Zeroed if there is no path. */
static texture_output stage_cube(const char *flag, const char *path) {
    if (!path) return (texture_output){};
    const container *kind = cli_require_container(flag, path, ".ktx2 .ktx .dds .exr ");
    const bool keeps_format = cli_is_given("format") || can_store_cubes(kind);
    const texture_output output = cli_stage_texture(path, format_names[keeps_format ? format : 0], cli_get_target());
    if (can_store_cubes(kind)) {
        warn_if_unsupported(path, output.engine->cube.containers, get_file_type_extension(kind->type));
        warn_if_unsupported(path, output.engine->cube.formats, output.format->name);
        warn_if_unsupported(path, output.engine->cube.compressions, cli_compression_names[output.compression]);
    }
    return output;
}

/* Returns the specular cube's size, doubled while the environment has that much resolution. */
static uint32_t choose_skybox_size(const bake_environment *environment) {
    const uint32_t detail = environment->cube.texels ? environment->cube.width : environment->image.width / 4;
    uint32_t size = prefilter_options.size;
    while (skybox_blur == 0 && 2 * size <= detail && 2 * size <= 2048) size *= 2;
    return size;
}

/* Every file of one run records the same checksum, so that files from different runs can be detected. */
static cJSON *create_set_settings(const bake_texture *cube) {
    cJSON *settings = cJSON_Duplicate(cli_get_settings(), true);
    if (!irradiance_path && !skybox_path && !sh_path && can_store_cubes(find_path_container(cli.output)))
        return settings;
    char checksum[16];
    snprintf(checksum, sizeof checksum, "%08x",
             libdeflate_crc32(0, cube->texels, bake_texture_texel_count(cube) * sizeof(bake_vec3)));
    cJSON_AddStringToObject(settings, "set", checksum);
    return settings;
}

static void write_cube(texture_output *output, cube_content content, const cJSON *settings) {
    output->settings = settings;
    const bake_status status = write_cube_product(output, &content, &cli.error);
    if (status == BAKE_ERROR_DATA)
        cli_fail("%s: %s; lower --exposure or use --format rgba32f", output->path, cli.error.message);
    cli_check(status, output->path);
    bake_texture_free(content.cube);
}

int main(int argc, const char **argv) {
    prefilter_options = bake_prefilter_default_options();
    cli_parse(&command, argc, argv);
    const char *source = cli.operands[0];
    validate_options(cli_get_target());
    texture_output specular = stage_cube("-o", cli.output), diffuse = stage_cube("--irradiance", irradiance_path);
    texture_output skybox = stage_cube("--skybox", skybox_path);
    FILE *sh_file = cli_stage_sh("--sh", sh_path);

    bake_environment environment = cli_read_environment(source);
    if (skybox_path && !cli_is_given("skybox-size")) skybox_size = choose_skybox_size(&environment);
    bake_texture cube;
    cli_check(bake_prefilter(&environment, &prefilter_options, &cli.run, &cube, &cli.error), source);
    cJSON *settings = create_set_settings(&cube);
    sh_content sh =
        sh_file || cli_get_target()->cube.is_cmgen_compatible ? cli_bake_sh(&environment, 3, false) : (sh_content){};
    write_cube(&specular, (cube_content){&prefiltered_cube_product, &cube, &prefilter_options, &sh.radiance}, settings);
    if (sh_file) cli_write_sh(sh_file, sh_path, &sh, &environment, settings);
    if (irradiance_path) {
        cli_check(bake_irradiance(&environment, irradiance_size, &cli.run, &cube, &cli.error), source);
        write_cube(&diffuse, (cube_content){.type = &irradiance_cube_product, .cube = &cube}, settings);
    }
    if (skybox_path) {
        cli_check(bake_filter(&environment, skybox_size, (bake_lobe){.kind = BAKE_LOBE_GGX}, skybox_blur, &cli.run,
                              &cube, &cli.error),
                  source);
        write_cube(&skybox, (cube_content){.type = &skybox_product, .cube = &cube}, settings);
    }
    cli_finish("%u cube, %u levels, %s", prefilter_options.size, prefilter_options.level_count, specular.format->name);
    cJSON_Delete(settings);
    bake_environment_free(&environment);
    return 0;
}
