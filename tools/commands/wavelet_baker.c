#include "adapter/assimp_loader.h"
#include "cli/files.h"
#include "cli/finish.h"
#include "cli/messages.h"
#include "cli/option.h"
#include "cli/parser.h"
#include "cli/report.h"
#include "cli/state.h"
#include "commands/baker.h"
#include "options/environment_options.h"
#include "options/light_options.h"
#include "options/mesh_options.h"
#include "options/noise_options.h"
#include "options/scene_options.h"
#include "product/product.h"
#include "product/wavelet_light_product.h"
#include "product/wavelet_product.h"
#include "scene/mesh_template.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bake_wavelet_options transport;
static bake_refine_options lighting;
static uint32_t term_count = 200;
static FILE *file;

static const cli_option size_options[] = {{"size", CLI_COUNT, &transport.size, "N",
                                           "texels along a cube face: 16, 32, 64 or 128", .low = BAKE_WAVELET_MIN_SIZE,
                                           .high = BAKE_WAVELET_MAX_SIZE},
                                          {}};

static const cli_option transport_options[] = {
    {"error", CLI_NUMBERS, &transport.error, "E",
     "the bound on a vertex's relative error from dropping terms, averaged over sun directions", .high = 0.5},
    {"samples", CLI_COUNT, &transport.sample_count, "N",
     "a fixed number of paths per vertex, for bounces and the constant light", .low = 1,
     .high = BAKE_WAVELET_MAX_SAMPLES, .default_text = "as --noise needs"},
    CLI_NOISE_OPTIONS(transport, "vertex", BAKE_WAVELET_MAX_SAMPLES),
    {}};

static const cli_option light_options[] = {
    {"terms", CLI_COUNT, &term_count, "N", "how many of a sky's terms to keep", .low = 1, .high = UINT32_MAX}, {}};

static const cli_command command = {
    .name = "bake-wavelet",
    .operands = "SCENE|ENV -o FILE",
    .summary = "Bakes Haar wavelet transport at every vertex, so that any sky can light the mesh with sharp\n"
               "shadows and colored bounces. Given a sky, writes its largest terms and their error.",
    .example = "bake-wavelet statue.obj -o statue.wavelet.glb",
    .min_operands = 1,
    .max_operands = 1,
    .output_help = "a .glb file for a scene, or a .json file for a sky",
    .tables = {size_options, transport_options, cli_path_options, cli_mesh_options, cli_sun_options,
               cli_constant_light_options, cli_albedo_options, cli_missing_texture_options, cli_scene_options,
               light_options, cli_environment_options, cli_exposure_options, shard_options}};

static void bake_environment_terms(const char *source) {
    for (int table = 1; command.tables[table] != light_options; table++)
        cli_reject_options(command.tables[table], "is for a scene, and the input is a sky");
    cli_reject_options(shard_options, "is for a scene, and the input is a sky");
    cli_require_extension("-o", cli.output, ".json");
    file = cli_stage_output(cli.output);
    bake_wavelet_light light = cli_read_wavelet_light(source, transport.size, UINT32_MAX);
    const uint32_t kept_count = term_count < light.term_count ? term_count : light.term_count;
    cli_check(write_wavelet_light_product(file, &light, kept_count, cli_get_settings(), &cli.error), cli.output);
    char errors[200] = "";
    for (uint32_t count = 25; count < light.term_count; count *= 4)
        snprintf(errors + strlen(errors), sizeof errors - strlen(errors), "%s%u: %.1f%%", *errors ? ", " : "", count,
                 100 * bake_wavelet_light_error(&light, count));
    cli_record_estimate("rms", bake_wavelet_light_error(&light, kept_count));
    cli_finish("%u terms, %.1f%% RMS error (by terms, %s)", kept_count,
               100 * bake_wavelet_light_error(&light, kept_count), errors);
    free(light.terms);
}

static void set_defaults(void) {
    transport = bake_wavelet_default_options();
}

static bool validate_options(void) {
    if (transport.size & (transport.size - 1)) cli_fail_usage("--size: %u is not 16, 32, 64 or 128", transport.size);
    if (!is_scene_path(cli.operands[0])) {
        bake_environment_terms(cli.operands[0]);
        return false;
    }
    cli_reject_options(light_options, "is for a sky, and the input is a scene");
    cli_reject_environment_options("is for a sky, and the input is a scene");
    cli_validate_noise_options();
    transport.bounce_limit = cli_lighting.bounce_limit;
    lighting = cli_get_mesh_lighting(true);
    transport.sun = lighting.sun;
    transport.omits_constant_light = lighting.omits_constant_light;
    transport.seed = cli_lighting.seed;
    return true;
}

static void stage_output(void) {
    cli_require_extension("-o", cli.output, ".glb");
    file = cli_stage_output(cli.output);
}

/* The size depends on the shadows, so where it could exceed the limit, it is measured on a small shard. */
static void check_transport_size(const bake_scene *scene, const mesh_template *mesh, bake_run run) {
    constexpr int SAMPLED_BLOCK_COUNT = 32;
    const double max_bytes_per_vertex = 4096 + bake_wavelet_term_count(transport.size) / 4.0;
    double vertex_count = 0; /* About half the triangle count. */
    for (const bake_instance *instance = scene->instances; instance < scene->instances + scene->instance_count;
         instance++)
        vertex_count += instance->occluder ? 0 : scene->meshes[instance->mesh].triangle_count / 2.0;
    if (vertex_count * max_bytes_per_vertex + (double)mesh->binary.size <= UINT32_MAX) return;
    run.noise_stats = nullptr;
    run.shard.number = 1;
    run.shard.count = 1 + (uint32_t)(vertex_count / (SAMPLED_BLOCK_COUNT * BAKE_WAVELET_BLOCK));
    bake_wavelet sample;
    baked_data_size size;
    cli_check(bake_wavelet_from_scene(scene, &transport, &run, &sample, &cli.error), cli.operands[0]);
    cli_check(estimate_wavelet_size(&sample, run.shard.count, &size, &cli.error), nullptr);
    bake_wavelet_free(&sample);
    cli_check(check_baked_mesh_size(mesh, scene, size, &cli.error), cli.operands[0]);
}

static void bake(product *result) {
    wavelet_data *out = get_wavelet_data(result);
    bake_scene scene = cli_read_mesh(cli.operands[0], &lighting, false, (baked_data_size){}, &out->mesh);
    check_transport_size(&scene, &out->mesh, cli.run);
    cli_check(bake_wavelet_from_scene(&scene, &transport, &cli.run, &out->wavelet, &cli.error), cli.operands[0]);
    cli_check(record_source_triangles(&out->mesh, &scene, &out->wavelet.surface, &cli.error), nullptr);
    bake_scene_free(&scene);
}

static void save(product *result) {
    const wavelet_data *data = get_wavelet_data(result);
    const uint32_t count = data->wavelet.surface.vertex_count;
    cJSON *settings = cli_create_mesh_settings();
    cli_check(write_wavelet_product(file, &data->wavelet, &data->mesh, settings, &cli.run, &cli.error), cli.output);
    cJSON_Delete(settings);
    const wavelet_stats info = compute_wavelet_stats(&data->wavelet);
    cli_record_estimate("approximation", info.error);
    cli_finish("%u vertices, %.0f terms and %.0f bytes each, error at most %.2f%%%s%s", count, info.terms,
               (double)ftell(file) / count, 100 * info.error,
               data->wavelet.constant_light ? ", with constant light" : "", cli_report_noise());
}

const baker wavelet_baker = {PRODUCT_WAVELET, &command, set_defaults, validate_options, stage_output, bake, save};
