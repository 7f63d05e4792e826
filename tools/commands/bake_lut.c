#include "cli/finish.h"
#include "cli/messages.h"
#include "cli/option.h"
#include "cli/parser.h"
#include "cli/state.h"
#include "container/container.h"
#include "io/file_type.h"
#include "options/texture_options.h"
#include "product/engine_target.h"
#include "product/product.h"
#include "product/registry.h"
#include "product/table_product.h"
#include "product/texture_output.h"

#include <string.h>

static const char *const format_names[] = {"rg16f", "rg32f", "rgba16f", "rgba32f", "rgb16", nullptr};
static const char *const masking_names[] = {"correlated", "separable", "schlick", nullptr};

static bake_table_kind parse_kind(const char *name) {
    if (strcmp(name, get_product_name(PRODUCT_SPLIT_SUM)) == 0) return BAKE_TABLE_SPLIT_SUM;
    if (strcmp(name, get_product_name(PRODUCT_KULLA_CONTY)) == 0) return BAKE_TABLE_KULLA_CONTY;
    cli_fail_usage("'%s' is not a table; use split-sum or kulla-conty", name);
}

static bake_texture integrate_table(const bake_table_options *options) {
    bake_texture table;
    cli_check(bake_table(options, &cli.run, &table, &cli.error), nullptr);
    return table;
}

int main(int argc, const char **argv) {
    bake_table_options brdf = bake_table_default_options();
    uint32_t format = 0;
    const cli_option options[] = {
        {"size", CLI_COUNT, &brdf.size, "N", "texels along a side", .low = 2, .high = BAKE_TABLE_MAX_SIZE},
        {"format", CLI_CHOICE, &format, "NAME", "the pixel format", .choices = format_names,
         .default_text = "rg16f; rgba16f for a target with a sheen channel; rgb16 in .png"},
        {"masking", CLI_CHOICE, &brdf.masking, "NAME",
         "Smith's term, height-correlated or separable, or Schlick's with k = alpha / 2", .choices = masking_names},
        {}};
    const cli_command command = {.name = "bake-lut",
                                 .operands = "split-sum|kulla-conty -o FILE",
                                 .summary = "Integrates a BRDF table over n.v (u) and roughness (v).\n"
                                            "split-sum holds (scale, bias), and kulla-conty holds (E, Eavg).",
                                 .example = "bake-lut split-sum -o split-sum.ktx2",
                                 .min_operands = 1,
                                 .max_operands = 1,
                                 .output_help = "the table: .ktx2, .ktx, .dds, .exr, .png (16 bits) or .h",
                                 .tables = {cli_target_options, options, cli_lobe_options, cli_compress_options}};
    cli_parse(&command, argc, argv);
    brdf.kind = parse_kind(cli.operands[0]);
    brdf.lobe = cli_get_lobe();
    if (brdf.lobe.kind == BAKE_LOBE_CHARLIE && cli_is_given("masking"))
        cli_fail_usage("--lobe charlie has a visibility term of its own; leave out --masking");
    const container *kind = cli_require_container("-o", cli.output, ".ktx2 .ktx .dds .exr .png .h ");
    sheen_channel sheen_mode = brdf.kind == BAKE_TABLE_SPLIT_SUM ? cli_get_target()->table.sheen : SHEEN_NONE;
    if (!cli_is_given("format"))
        format = cli_find_choice(format_names, kind->type == FILE_PNG ? "rgb16" : sheen_mode ? "rgba16f" : "rg16f");
    texture_output output = cli_stage_texture(cli.output, format_names[format], cli_get_target());
    output.settings = cli_get_settings();
    if (output.format->channel_count < 3) sheen_mode = SHEEN_NONE;

    bake_texture table = integrate_table(&brdf), sheen = {};
    if (sheen_mode)
        sheen = integrate_table(&(bake_table_options){
            .size = brdf.size, .lobe.kind = BAKE_LOBE_CHARLIE, .roughness_is_alpha = sheen_mode == SHEEN_ALPHA_LINEAR});
    cli_check(write_table_product(&output, brdf.kind, &table, sheen_mode ? &sheen : nullptr, &cli.error), cli.output);
    cli_finish("%s, %u x %u, %s", cli.operands[0], table.width, table.height, format_names[format]);
    bake_texture_free(&table);
    bake_texture_free(&sheen);
    return 0;
}
