#include "options/texture_options.h"

#include "cli/files.h"
#include "cli/messages.h"
#include "cli/parser.h"
#include "cli/state.h"
#include "container/container_registry.h"

#include <stdio.h>
#include <string.h>

static uint32_t target_index;
static compression selected_compression;
static bake_lobe lobe = {BAKE_LOBE_GGX, 1};
static const char *const lobe_names[] = {"ggx", "beckmann", "gtr", "charlie", nullptr};
const char *const cli_compression_names[] = {"none", "zstd", "zlib", nullptr};

const char *cli_get_target_name(target_feature feature, uint32_t index) {
    const engine_target *engine = get_engine_target(feature, index);
    return engine ? engine->name : nullptr;
}

static const char *get_ibl_target_name(uint32_t index) {
    return cli_get_target_name(TARGET_IBL, index);
}

const cli_option cli_target_options[] = {{"target", CLI_CHOICE, &target_index, "ENGINE",
                                          "store data as an engine wants it", .get_choice = get_ibl_target_name},
                                         {}};

const cli_option cli_compress_options[] = {
    {"compress", CLI_CHOICE, &selected_compression, "SCHEME", "for .ktx2", .choices = cli_compression_names}, {}};

const cli_option cli_lobe_options[] = {
    {"lobe", CLI_CHOICE, &lobe.kind, "NAME", "the microfacet distribution", .choices = lobe_names},
    {"gamma", CLI_NUMBERS, &lobe.gamma, "G", "the exponent of --lobe gtr; 2 is GGX", .low = BAKE_GTR_MIN_GAMMA,
     .high = BAKE_GTR_MAX_GAMMA},
    {}};

const engine_target *cli_get_target(void) {
    return get_engine_target(TARGET_IBL, target_index);
}

bake_lobe cli_get_lobe(void) {
    if (cli_is_given("gamma") && lobe.kind != BAKE_LOBE_GTR) cli_fail_usage("--gamma needs --lobe gtr");
    return lobe;
}

const container *cli_require_container(const char *flag, const char *path, const char *allowed) {
    const container *kind = find_path_container(path);
    if (!kind || !list_contains(allowed, get_file_type_extension(kind->type)))
        cli_fail_usage("%s %s: the name must end in one of %.*s", flag, path, (int)strlen(allowed) - 1, allowed);
    return kind;
}

static bake_status stage_additional_file(void *, const char *path, FILE **out, bake_error *) {
    *out = cli_stage_output(path);
    return BAKE_OK;
}

texture_output cli_stage_product(const char *path, const engine_target *engine) {
    return (texture_output){.file = cli_stage_output(path),
                            .engine = engine,
                            .run = &cli.run,
                            .compression = selected_compression,
                            .path = path,
                            .open_file = stage_additional_file};
}

texture_output cli_stage_texture(const char *path, const char *format_name, const engine_target *engine) {
    const container *kind = find_path_container(path);
    const pixel_format *format = find_pixel_format(format_name);
    if (!can_store_format(kind, format))
        cli_fail_usage("%s: %s files cannot hold %s; choose another --format", path, get_file_type_name(kind->type),
                       format_name);
    if (selected_compression && get_path_file_type(cli.output) != FILE_KTX2)
        cli_fail_usage("--compress needs a .ktx2 output");
    texture_output output = cli_stage_product(path, engine);
    output.container = kind;
    output.format = format;
    return output;
}

uint32_t cli_find_choice(const char *const *choices, const char *name) {
    const size_t length = strcspn(name, " ");
    uint32_t index = 0;
    while (strlen(choices[index]) != length || strncmp(choices[index], name, length) != 0) index++;
    return index;
}
