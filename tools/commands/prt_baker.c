#include "cli/files.h"
#include "cli/finish.h"
#include "cli/messages.h"
#include "cli/option.h"
#include "cli/parser.h"
#include "cli/report.h"
#include "cli/state.h"
#include "commands/baker.h"
#include "io/file.h"
#include "options/environment_options.h"
#include "options/light_options.h"
#include "options/mesh_options.h"
#include "options/noise_options.h"
#include "options/scene_options.h"
#include "product/product.h"
#include "product/prt_product.h"
#include "scene/mesh_template.h"

#include <stdio.h>
#include <stdlib.h>

static bake_prt_options transfer;
static bake_refine_options lighting;
static bool unshadowed;
static float tolerance = 0.02F;
static const char *environment_source;
static FILE *file;

static const cli_option options[] = {
    {"bands", CLI_COUNT, &transfer.band_count, "N", "SH bands, 1 to 16", 1, BAKE_PRT_MAX_BANDS,
     .default_text = "3; 5 with --glossy, which takes up to 8"},
    {"glossy", CLI_FLAG, &transfer.is_glossy, .help = "bake a matrix per vertex, for GGX with any view and roughness"},
    {"error", CLI_NUMBERS, &tolerance, "E",
     "the RMS error of shaded color that compressing matrices may add; 0 for none", .high = 0.5},
    {"unshadowed", CLI_FLAG, &unshadowed, .help = "ignore shadows and bounces"},
    {"samples", CLI_COUNT, &transfer.sample_count, "N", "a fixed number of paths per vertex", .low = 1,
     .high = BAKE_PRT_MAX_SAMPLES, .default_text = "as --noise needs"},
    CLI_NOISE_OPTIONS(transfer, "vertex", BAKE_PRT_MAX_SAMPLES),
    {"env", CLI_TEXT, &environment_source, "ENV", "also store the result under this sky or SH file as vertex colors",
     .is_path = true},
    {}};

static const cli_command command = {
    .name = "bake-prt",
    .operands = "SCENE -o FILE",
    .summary = "Bakes SH transfer at every vertex, so that any sky can light the mesh\n"
               "with soft shadows and colored bounces. SCENE is glTF, OBJ, FBX, PLY, STL, ...",
    .example = "bake-prt statue.obj -o statue.prt.glb --bands 5",
    .min_operands = 1,
    .max_operands = 1,
    .output_help = "the .glb file to write",
    .tables = {options, cli_path_options, cli_mesh_options, cli_sun_options, cli_constant_light_options,
               cli_albedo_options, cli_missing_texture_options, cli_scene_options, cli_environment_options,
               cli_exposure_options, shard_options}};

static void set_defaults(void) {
    transfer = bake_prt_default_options();
}

static bool validate_options(void) {
    cli_validate_noise_options();
    if (unshadowed && cli_is_given("bounces")) cli_fail_usage("--unshadowed has no bounces; leave out it or --bounces");
    if (!transfer.is_glossy && cli_is_given("error")) cli_fail_usage("--error is for the matrices of --glossy");
    if (!environment_source) cli_reject_environment_options("changes the sky, and needs --env");
    if (transfer.is_glossy && !cli_is_given("bands")) transfer.band_count = 5;
    if (transfer.is_glossy && transfer.band_count > BAKE_GLOSSY_MAX_BANDS)
        cli_fail_usage("--bands: --glossy takes at most %u", BAKE_GLOSSY_MAX_BANDS);
    if (unshadowed) cli_lighting.bounce_limit = 0;
    transfer.shadowed = !unshadowed;
    transfer.bounce_limit = cli_lighting.bounce_limit;
    lighting = cli_get_mesh_lighting(transfer.shadowed);
    transfer.sun = lighting.sun;
    transfer.omits_constant_light = lighting.omits_constant_light;
    transfer.seed = cli_lighting.seed;
    return true;
}

static void warn_if_dark(const bake_prt *prt) {
    double sum = 0;
    for (size_t i = 0; i < prt->surface.vertex_count; i++) sum += prt->occlusions[i];
    if (!prt->constant_light && sum < 0.03 * prt->surface.vertex_count)
        report_warning(
            &cli.io,
            "%s: the vertices see only %.1f%% of the sky; unless this is an interior, try --normals smooth or flip",
            cli.operands[0], 100 * sum / prt->surface.vertex_count);
}

/* glTF vertex colors are limited to 1, so brighter results are divided by `*scale`. */
static bake_vec3 *compute_vertex_colors(const bake_prt *prt, const bake_sh *light, float *scale) {
    bake_vec3 *lit = cli_allocate(prt->surface.vertex_count, sizeof *lit);
    cli_check(bake_prt_relight_all(prt, light, lit, &cli.error), nullptr);
    *scale = 1;
    for (uint32_t i = 0; i < prt->surface.vertex_count; i++) *scale = bake_maxf(*scale, bake_largest(lit[i]));
    for (uint32_t i = 0; i < prt->surface.vertex_count; i++)
        lit[i] = bake_min(bake_scale(lit[i], 1 / *scale), bake_v3(1, 1, 1));
    return lit;
}

static void describe_matrices(const bake_prt *prt, char *text, size_t size) {
    const bake_glossy *glossy = &prt->glossy;
    const double entries = (double)bake_glossy_matrix_size(prt->band_count), vertices = prt->surface.vertex_count;
    const double ratio =
        vertices * entries /
        ((double)bake_glossy_matrix_count(glossy) * entries + vertices * (glossy->weight_count / 2.0 + 2));
    if (glossy->clusters)
        snprintf(text, size, ", glossy in %u clusters of %u weights, %.1fx smaller at %.2f%% error",
                 glossy->cluster_count, glossy->weight_count, ratio, 100 * glossy->error);
    else
        snprintf(text, size, ", glossy, not compressed");
    cli_record_estimate("compression", glossy->error);
}

static void stage_output(void) {
    cli_require_extension("-o", cli.output, ".glb");
    file = cli_stage_output(cli.output);
}

static void bake(product *result) {
    prt_data *out = get_prt_data(result);
    if (environment_source) out->light = cli_read_sh_light(environment_source, transfer.band_count);
    bake_scene scene = cli_read_mesh(cli.operands[0], &lighting, environment_source != nullptr,
                                     get_prt_size(&transfer, tolerance > 0), &out->mesh);
    cli_check(bake_prt_from_scene(&scene, &transfer, &cli.run, &out->prt, &cli.error), cli.operands[0]);
    cli_check(record_source_triangles(&out->mesh, &scene, &out->prt.surface, &cli.error), nullptr);
    bake_scene_free(&scene);
}

static void save(product *result) {
    prt_data *data = get_prt_data(result);
    bake_prt *prt = &data->prt;
    warn_if_dark(prt);
    prt_content content = {.prt = prt, .mesh = &data->mesh};
    bake_vec3 *lit = environment_source ? compute_vertex_colors(prt, &data->light, &content.color_scale) : nullptr;
    content.baked_colors = lit;
    char matrices[100] = "", colors[50] = "";
    if (content.color_scale > 1) snprintf(colors, sizeof colors, ", colors divided by %.3g", content.color_scale);
    if (transfer.is_glossy) {
        cli_check(bake_prt_compress(prt, tolerance, &cli.run, &cli.error), cli.operands[0]);
        describe_matrices(prt, matrices, sizeof matrices);
    }
    cJSON *settings = cli_create_mesh_settings();
    cli_check(write_prt_product(file, &content, settings, &cli.error), cli.output);
    cJSON_Delete(settings);
    cli_finish("%u vertices, %u bands, %s%s%s%s%s", prt->surface.vertex_count, prt->band_count,
               unshadowed                   ? "unshadowed"
               : transfer.bounce_limit == 0 ? "shadowed"
                                            : "interreflected",
               prt->constant_light ? ", with constant light" : "", matrices, colors, cli_report_noise());
    free(lit);
}

const baker prt_baker = {PRODUCT_PRT, &command, set_defaults, validate_options, stage_output, bake, save};
