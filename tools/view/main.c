#include "cli/files.h"
#include "cli/finish.h"
#include "cli/messages.h"
#include "cli/option.h"
#include "cli/parser.h"
#include "cli/state.h"
#include "image/image_write.h"
#include "options/camera_options.h"
#include "options/environment_options.h"
#include "options/light_options.h"
#include "options/scene_options.h"
#include "product/product.h"
#include "view/asset_set.h"
#include "view/assets.h"
#include "view/auto_exposure.h"
#include "view/gl_headless.h"
#include "view/render_context.h"
#include "view/renderer.h"
#include "view/view_defaults.h"
#include "view/view_mode.h"
#include "view/view_state.h"
#include "view/window.h"

#include <stdio.h>
#include <stdlib.h>

static const char *screenshot_path;
static float max_error = -1;
static bool is_print_view_requested;

static const cli_option headless_options[] = {
    {"screenshot", CLI_TEXT, &screenshot_path, "FILE", .help = "write a .png and exit; needs no display"},
    {"max-error", CLI_NUMBERS, &max_error, "E",
     "exit with status 1 if the error against bake-render's image exceeds E; needs no display", 0, 1e6,
     .default_text = "none"},
    {"print-view", CLI_FLAG, &is_print_view_requested, .help = "print the view as flags and exit"},
    {}};

static const cli_command command = {
    .name = "bake-view",
    .operands = "FILE...",
    .summary = "Shows baked files, a scene, an environment and an image from bake-render, in any mix and order.\n"
               "In the window, h lists the keys. Drop files on it; those that are baked again reload.",
    .example = "bake-view sky.ktx2 statue.prt.glb --light 90,0",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .tables = {headless_options, view_options, cli_camera_options, cli_sun_options, cli_environment_options,
               cli_albedo_options, cli_scene_options}};

static void resolve_view_options(const asset_set *assets) {
    const bake_texture *reference = &assets->products[PRODUCT_RENDER].texture;
    if (!cli_is_given("show")) state.mode = choose_view_mode(assets);
    if (!is_view_mode_available(assets, state.mode))
        cli_fail_usage("--show %s needs such a file among the arguments", view_mode_names[state.mode]);
    if (state.shadow_filter == SHADOW_SDF && !has_product(assets, PRODUCT_SDF))
        cli_fail_usage("--shadows sdf needs the scene's distance volume among the arguments");
    if (!cli_is_given("compare") && reference->texels) state.comparison = COMPARE_SPLIT;
    const bool is_comparing = state.comparison && reference->texels && state.mode != VIEW_SHEET;
    if (!is_comparing && (max_error >= 0 || (cli_is_given("compare") && state.comparison)))
        cli_fail_usage("--%s needs a bake to show and bake-render's .exr among the arguments",
                       max_error >= 0 ? "max-error" : "compare");
    if (is_comparing && screenshot_path && !cli_is_given("width") && !cli_is_given("height")) {
        state.width = reference->width;
        state.height = reference->height;
    }
    if (!cli_is_given("sky-blur") && !assets->has_environment && state.mode != VIEW_ENVIRONMENT)
        state.background_roughness = 0.2F;
    reset_camera(assets);
}

static void save_screenshot(FILE *file) {
    const bake_bitmap image = {state.width, state.height, cli_allocate((size_t)state.width * state.height, 4)};
    for (uint32_t row = 0; row < state.height; row++)
        glReadPixels(0, (GLint)(state.height - 1 - row), (GLsizei)state.width, 1, GL_RGBA, GL_UNSIGNED_BYTE,
                     image.texels + (size_t)row * image.width * 4);
    cli_check(write_png_bitmap(file, &image, &cli.error), nullptr);
    free(image.texels);
    cli_finish("%s, %u x %u", view_mode_names[state.mode], state.width, state.height);
}

/* The screenshot is written even if the error exceeds --max-error, so that the failure can be inspected. */
static void run_headless(const asset_set *assets, FILE *file) {
    gl_create_headless_context();
    render_context context = {.assets = assets};
    if (isnan(state.exposure)) state.exposure = compute_auto_exposure(&context);
    if (is_print_view_requested) print_view_flags();
    render_frame(&context);
    if (file) save_screenshot(file);
    if (isinf(context.relative_error)) {
        const char *message =
            "the reference is black where the subject is, so there is no relative error; check its camera and lights";
        if (max_error >= 0) cli_fail("%s: %s", assets->paths[PRODUCT_RENDER], message);
        report_warning(&cli.io, "%s: %s", assets->paths[PRODUCT_RENDER], message);
    } else if (context.relative_error >= 0) {
        printf("error %.5f\n", context.relative_error);
    }
    cli_flush_output();
    if (max_error >= 0 && !(context.relative_error >= 0 && context.relative_error <= max_error))
        cli_fail("the error is %.4f, and --max-error is %g", context.relative_error, max_error);
    reset_render_context(&context, nullptr);
}

int main(int argc, const char **argv) {
    record_default_view_flags();
    cli_parse(&command, argc, argv);
    if (screenshot_path) cli_require_extension("--screenshot", screenshot_path, ".png");
    FILE *file = screenshot_path ? cli_stage_output(screenshot_path) : nullptr;
    asset_set *assets;
    cli_check(load_assets(cli.operands, cli.operand_count, &assets, &cli.error), nullptr);
    resolve_view_options(assets);
    if (file || max_error >= 0) {
        run_headless(assets, file);
    } else if (is_print_view_requested) {
        print_view_flags();
    } else {
        if (!cli_is_given("overlay")) state.overlay = OVERLAY_STATE;
        run_window(assets);
        return 0;
    }
    free_assets(assets);
    return 0;
}
