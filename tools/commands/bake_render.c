#include "cli/files.h"
#include "cli/finish.h"
#include "cli/messages.h"
#include "cli/option.h"
#include "cli/parser.h"
#include "cli/state.h"
#include "container/container.h"
#include "geometry/scene_bounds.h"
#include "image/image_write.h"
#include "io/metadata.h"
#include "options/camera_options.h"
#include "options/default_camera.h"
#include "options/environment_options.h"
#include "options/light_options.h"
#include "options/noise_options.h"
#include "options/scene_options.h"
#include "options/texture_options.h"
#include "preview/display.h"
#include "product/product.h"
#include "product/texture_output.h"
#include "scene/import_options.h"

#include <stdlib.h>

static bake_render_options render_options;
static float panorama[3] = {NAN};
static float display_exposure;
static bool no_tone_map;
static uint32_t brdf;
static const char *const brdf_names[] = {"lambert", "ggx", nullptr};

static const cli_option options[] = {
    {"width", CLI_COUNT, &render_options.width, "N", "pixels across", 1, BAKE_RENDER_MAX_SIZE, .default_text = "640"},
    {"height", CLI_COUNT, &render_options.height, "N", "pixels down", 1, BAKE_RENDER_MAX_SIZE,
     .default_text = "360, or half a panorama's width"},
    {"samples", CLI_COUNT, &render_options.sample_count, "N", "a fixed number of paths per pixel", .low = 1,
     .high = 1 << 24, .default_text = "as many as --noise needs"},
    CLI_NOISE_OPTIONS(render_options, "pixel", 1 << 24),
    {"panorama", CLI_NUMBERS, panorama, "X,Y,Z", "render a lat-long sky from this point, for bake-ibl", -1e30, 1e30, 3,
     .default_text = "none"},
    {"brdf", CLI_CHOICE, &brdf, "NAME", "for the surfaces in view; ggx includes Kulla-Conty", .choices = brdf_names},
    {"display-exposure", CLI_NUMBERS, &display_exposure, "STOPS", "a PNG's brightness, as bake-view's --exposure", -100,
     100, .default_text = "automatic", .is_unrecorded = true},
    {"no-tone-map", CLI_FLAG, &no_tone_map, .help = "clamp a PNG instead of tone mapping", .is_unrecorded = true},
    {}};

static const cli_command command = {
    .name = "bake-render",
    .operands = "SCENE -o FILE",
    .summary = "Path traces an unbiased reference image, from bake-view's camera or all around a point.",
    .example = "bake-render room.glb --env sky.hdr --panorama 0,1.5,0 -o room.exr",
    .min_operands = 1,
    .max_operands = 1,
    .output_help = "the image to write: .exr in linear radiance, or .png as bake-view displays it",
    .tables = {options, cli_specular_options, cli_camera_options, cli_light_options, cli_sun_options, cli_path_options,
               cli_environment_options, cli_exposure_options, cli_albedo_options, cli_missing_texture_options,
               cli_scene_options}};

/* Stores the default camera in cli_camera, so that the settings record it for bake-view. */
static bake_camera create_scene_camera(const bake_scene *scene, const char *path) {
    bake_box bounds;
    cli_check(compute_scene_bounds(scene, &bounds, &cli.error), path);
    cli_apply_default_camera(choose_scene_camera(scene, bounds));
    return create_camera(&cli_camera, compute_scene_bounding_sphere(scene, bounds),
                         (float)render_options.width / (float)render_options.height);
}

/* Returns the summary's clauses on the sample count and the noise. */
static const char *describe_sampling(void) {
    static char clauses[192];
    if (!render_options.sample_count) return cli_report_noise();
    snprintf(clauses, sizeof clauses, ", %u paths per pixel%s", render_options.sample_count, cli_report_noise());
    return clauses;
}

static void save_png(FILE *file, const bake_texture *image) {
    if (!cli_is_given("display-exposure")) display_exposure = meter_exposure(image);
    const bake_bitmap bitmap = create_display_bitmap(image, display_exposure, !no_tone_map);
    cli_check(write_png_bitmap(file, &bitmap, &cli.error), cli.output);
    free(bitmap.texels);
    cli_finish("%u x %u%s, display exposure %+.2f", image->width, image->height, describe_sampling(), display_exposure);
}

static void save_exr(const texture_output *output, const bake_texture *image) {
    const texture_file content = {.texture = *image,
                                  .format = output->format,
                                  .metadata = create_metadata(render_product.name, cli_get_settings())};
    cli_check(output->container->write(output->file, &content, &cli.run, &cli.error), cli.output);
    cli_finish("%u x %u%s", image->width, image->height, describe_sampling());
    cJSON_Delete(content.metadata);
}

int main(int argc, const char **argv) {
    render_options = bake_render_default_options();
    cli_parse(&command, argc, argv);
    cli_validate_noise_options();
    const char *path = cli.operands[0];
    render_options.is_panorama = cli_is_given("panorama");
    if (cli_is_given("roughness") || cli_is_given("metalness")) {
        if (cli_is_given("brdf") && brdf == 0) cli_fail_usage("--roughness and --metalness need --brdf ggx");
        brdf = 1;
    }
    render_options.is_glossy = brdf == 1;
    if (render_options.is_panorama && !cli_is_given("height")) render_options.height = (render_options.width + 1) / 2;
    if (render_options.is_panorama && !cli_is_given("width")) render_options.width = 2 * render_options.height;
    const bool is_png = cli_require_container("-o", cli.output, ".exr .png ")->type == FILE_PNG;
    if (!is_png && (cli_is_given("display-exposure") || no_tone_map))
        cli_fail_usage("--%s needs a .png output", no_tone_map ? "no-tone-map" : "display-exposure");
    const texture_output output = is_png ? (texture_output){.file = cli_stage_output(cli.output)}
                                         : cli_stage_texture(cli.output, "rgba32f", nullptr);

    render_options.lighting = cli_read_lighting();
    bake_scene scene = cli_read_scene(path, render_options.is_glossy ? DETAIL_SPECULAR : DETAIL_EMISSION, 0);
    cli_require_light(&scene, path);
    if (render_options.is_panorama)
        render_options.camera.eye = bake_v3(panorama[0], panorama[1], panorama[2]);
    else
        render_options.camera = create_scene_camera(&scene, path);
    bake_texture image;
    cli_check(bake_render(&scene, &render_options, &cli.run, &image, &cli.error), path);
    if (is_png)
        save_png(output.file, &image);
    else
        save_exr(&output, &image);
    bake_texture_free(&image);
    bake_scene_free(&scene);
    return 0;
}
