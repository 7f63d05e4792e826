/* Prints the duration in seconds of one C API call. Reading and preparing its inputs is not timed. */
#include <bake/render.h>
#include <bake/table.h>

#include "cli/messages.h"
#include "cli/option.h"
#include "cli/parser.h"
#include "cli/state.h"
#include "environment/environment_file.h"
#include "options/environment_options.h"
#include "product/probes_product.h"
#include "product/product.h"
#include "product/product_file.h"
#include "product/prt_product.h"
#include "product/sdf_product.h"
#include "product/wavelet_product.h"
#include "scene/import_options.h"
#include "scene/scene_file.h"

#include <stdio.h>
#include <string.h>
#include <time.h>

constexpr int QUERY_COUNT = 1000000;
constexpr int LIGHT_TERM_COUNT = 200;

#define CHECK(call) cli_check(call, nullptr)

static const bake_run *const run = &cli.run;
static bake_error *const error = &cli.error;
static uint32_t size;
static struct timespec start_time;

static void start_timer(void) {
    clock_gettime(CLOCK_MONOTONIC, &start_time);
}

static bake_scene read_input_scene(void) {
    const scene_options options = {
        .scale = 1, .detail = DETAIL_EMISSION, .roughness = -1, .metalness = -1, .albedo = -1};
    bake_scene scene;
    CHECK(read_scene("mesh.obj", &options, &cli.io, &scene, nullptr, error));
    return scene;
}

static bake_environment read_input_environment(void) {
    bake_environment environment;
    CHECK(read_environment("sky.hdr", &(environment_options){.clamp = INFINITY}, &cli.io, &environment, error));
    return environment;
}

static product read_input_product(const char *path) {
    product baked;
    cli_check(read_product(path, &cli.io, &baked, error), path);
    return baked;
}

/* A low-discrepancy point in the mesh's AABB, from the additive recurrence of Roberts (2018). */
static bake_vec3 generate_query_point(uint32_t i) {
    const bake_vec3 unit = {(float)(i * 3518319155U), (float)(i * 2882110345U), (float)(i * 2360945575U)};
    return bake_mul(bake_add_scaled(bake_v3(-1, -1, -1), unit, 0x1p-31F), bake_v3(1.5F, 0.5F, 1.5F));
}

static void time_sh(void) {
    const bake_environment environment = read_input_environment();
    start_timer();
    CHECK(bake_sh_project(&environment, 3, run, &(bake_sh){}, error));
}

static void time_ibl(void) {
    const bake_environment environment = read_input_environment();
    bake_prefilter_options options = bake_prefilter_default_options();
    options.size = size;
    start_timer();
    CHECK(bake_prefilter(&environment, &options, run, &(bake_texture){}, error));
}

static void time_lut(void) {
    bake_table_options options = bake_table_default_options();
    options.size = size;
    start_timer();
    CHECK(bake_table(&options, run, &(bake_texture){}, error));
}

static bake_prt time_transfer(bool is_glossy) {
    const bake_scene scene = read_input_scene();
    bake_prt_options options = bake_prt_default_options();
    options.is_glossy = is_glossy;
    if (is_glossy) options.band_count = 5;
    bake_prt prt;
    start_timer();
    CHECK(bake_prt_from_scene(&scene, &options, run, &prt, error));
    return prt;
}

static void time_prt(void) {
    time_transfer(false);
}

static void time_glossy(void) {
    bake_prt prt = time_transfer(true);
    CHECK(bake_prt_compress(&prt, 0.02F, run, error));
}

static void time_wavelet(void) {
    const bake_scene scene = read_input_scene();
    const bake_wavelet_options options = bake_wavelet_default_options();
    start_timer();
    CHECK(bake_wavelet_from_scene(&scene, &options, run, &(bake_wavelet){}, error));
}

static void time_sdf(void) {
    const bake_scene scene = read_input_scene();
    bake_sdf_options options = bake_sdf_default_options();
    options.size = size;
    start_timer();
    CHECK(bake_sdf_from_scene(&scene, &options, run, &(bake_sdf){}, error));
}

static void time_probes(void) {
    const bake_scene scene = read_input_scene();
    const bake_environment environment = read_input_environment();
    bake_probes_options options = bake_probes_default_options();
    options.grid[0] = options.grid[1] = options.grid[2] = size;
    options.lighting.sky = &environment;
    start_timer();
    CHECK(bake_probes_from_scene(&scene, &options, run, &(bake_probes){}, error));
}

static void time_render(void) {
    const bake_scene scene = read_input_scene();
    const bake_environment environment = read_input_environment();
    bake_render_options options = bake_render_default_options();
    options.width = options.height = size;
    options.camera = (bake_camera){{0, 1, 4}, bake_turn_about_y(0), 1};
    options.lighting.sky = &environment;
    start_timer();
    CHECK(bake_render(&scene, &options, run, &(bake_texture){}, error));
}

static void time_prt_relight(void) {
    const product baked = read_input_product(cli.operands[1]);
    const bake_sh light = cli_read_sh_light("sky.hdr", get_prt_data(&baked)->prt.band_count);
    bake_vec3 *colors = cli_allocate(get_prt_data(&baked)->prt.surface.vertex_count, sizeof *colors);
    start_timer();
    CHECK(bake_prt_relight_all(&get_prt_data(&baked)->prt, &light, colors, error));
}

static void time_wavelet_relight(void) {
    const product baked = read_input_product(cli.operands[1]);
    const bake_environment environment = read_input_environment();
    bake_vec3 *colors = cli_allocate(get_wavelet_data(&baked)->wavelet.surface.vertex_count, sizeof *colors);
    bake_wavelet_sky *wavelet_environment;
    CHECK(bake_wavelet_sky_create(&environment, get_wavelet_data(&baked)->wavelet.size, run, &wavelet_environment,
                                  error));
    const bake_mat3 rotation = bake_turn_about_y(1);
    bake_wavelet_light light;
    start_timer();
    CHECK(bake_wavelet_light_from_sky(wavelet_environment, &rotation, LIGHT_TERM_COUNT, &light, error));
    CHECK(bake_wavelet_relight(&get_wavelet_data(&baked)->wavelet, &light, run, colors, error));
}

static void time_lookups(void) {
    const product baked = read_input_product(cli.operands[1]);
    start_timer();
    for (uint32_t i = 0; i < QUERY_COUNT; i++) {
        const bake_vec3 p = generate_query_point(i);
        if (baked.kind == PRODUCT_SDF)
            bake_sdf_sample(get_sdf(&baked), (const double[]){p.x, p.y, p.z});
        else
            bake_probes_irradiance(get_probes(&baked), p, bake_v3(0, 1, 0));
    }
}

static const struct {
    const char *name;
    void (*time_call)(void);
} benchmarks[] = {{"sh", time_sh},
                  {"ibl", time_ibl},
                  {"lut", time_lut},
                  {"prt", time_prt},
                  {"glossy", time_glossy},
                  {"wavelet", time_wavelet},
                  {"sdf", time_sdf},
                  {"probes", time_probes},
                  {"render", time_render},
                  {"relight-prt", time_prt_relight},
                  {"relight-wavelet", time_wavelet_relight},
                  {"lookups", time_lookups}};

static const cli_option options[] = {
    {"size", CLI_COUNT, &size, "N", "texels, voxels or probes along a side", .low = 1, .high = 8192}, {}};

static const cli_command command = {.name = "time-call",
                                    .operands = "CALL [BAKED_FILE]",
                                    .summary = "Times one call of the C API on mesh.obj and sky.hdr.",
                                    .example = "time-call sdf --size 128",
                                    .min_operands = 1,
                                    .max_operands = 2,
                                    .tables = {options}};

int main(int argc, const char **argv) {
    cli_parse(&command, argc, argv);
    for (size_t i = 0; i < sizeof benchmarks / sizeof *benchmarks; i++) {
        if (strcmp(benchmarks[i].name, cli.operands[0]) != 0) continue;
        benchmarks[i].time_call();
        struct timespec end_time;
        clock_gettime(CLOCK_MONOTONIC, &end_time);
        printf("%.6f\n",
               (double)(end_time.tv_sec - start_time.tv_sec) + 1e-9 * (double)(end_time.tv_nsec - start_time.tv_nsec));
        return 0;
    }
    cli_fail_usage("there is no call '%s'", cli.operands[0]);
}
