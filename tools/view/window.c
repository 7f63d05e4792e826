#include "view/window.h"

#include "cli/messages.h"
#include "cli/platform.h"
#include "view/assets.h"
#include "view/auto_exposure.h"
#include "view/hot_reload.h"
#include "view/overlay_pass.h"
#include "view/renderer.h"
#include "view/view_defaults.h"
#include "view/view_state.h"

#include <GLFW/glfw3.h>
#include <stdlib.h>
#include <string.h>

constexpr float DEGREES_PER_PIXEL = 0.3F;
constexpr double POLL_INTERVAL_SECONDS = 0.25;

static asset_reloader reloader;
static double cursor_position[2];
static bool needs_redraw = true;

/* Preserves the offset from the auto exposure, and the camera if the bounding radius is the same within 1%. */
static void cycle_view_mode(void) {
    const asset_set *assets = reloader.assets;
    const bounding_sphere previous_bounds = assets->bounds[state.mode];
    const float exposure_bias = state.exposure - compute_auto_exposure(&reloader.context);
    do handle_option_key('\t');
    while (!is_view_mode_available(assets, state.mode));
    if (fabsf(assets->bounds[state.mode].radius / previous_bounds.radius - 1) > 0.01F) reset_camera(assets);
    state.exposure = compute_auto_exposure(&reloader.context) + exposure_bias;
}

static void add_angle(float *degrees, float delta) {
    *degrees = fmodf(*degrees + delta, 360);
}

static void handle_key(GLFWwindow *window, int key, int, int action, int) {
    if (action == GLFW_RELEASE) return;
    needs_redraw = true;
    add_angle(&state.light_rotation[0], 5.0F * (float)((key == GLFW_KEY_RIGHT) - (key == GLFW_KEY_LEFT)));
    add_angle(&state.light_rotation[1], 5.0F * (float)((key == GLFW_KEY_DOWN) - (key == GLFW_KEY_UP)));
    if (key == GLFW_KEY_ESCAPE) glfwSetWindowShouldClose(window, GLFW_TRUE);
    if (key == GLFW_KEY_ENTER) print_view_flags();
    if (key == GLFW_KEY_HOME) reset_camera(reloader.assets);
    if (key == GLFW_KEY_TAB) cycle_view_mode();
}

/* The reference image is valid only for the camera that rendered it. */
static void disable_comparison(void) {
    state.comparison = COMPARE_OFF;
    needs_redraw = true;
}

/* Handles the w, a, s, d, q and e keys. Switches from the orbit camera to a free camera, which dragging rotates in
 * place. */
static void move_camera(unsigned key) {
    const bake_vec3 step = {(float)((key == 'd') - (key == 'a')), (float)((key == 'e') - (key == 'q')),
                            (float)((key == 's') - (key == 'w'))};
    if (bake_length(step) == 0) return;
    const bounding_sphere bounds = reloader.assets->bounds[state.mode];
    const bake_camera camera = create_camera(&cli_camera, bounds, (float)state.width / (float)state.height);
    const bake_vec3 eye = bake_add_scaled(camera.eye, bake_apply(&camera.axes, step), 0.02F * bounds.radius);
    memcpy(cli_camera.eye, &eye, sizeof eye);
    disable_comparison();
}

/* Bindings use characters instead of key codes, so that they work on any keyboard layout. */
static void handle_character(GLFWwindow *, unsigned character) {
    const view_state previous_state = state;
    if (!handle_option_key(character == '=' ? '+' : character)) move_camera(character);
    if (state.shadow_filter == SHADOW_SDF && !has_product(reloader.assets, PRODUCT_SDF))
        state.shadow_filter = SHADOW_NONE;
    if (!has_product(reloader.assets, PRODUCT_RENDER)) state.comparison = COMPARE_OFF;
    if (state.comparison && !previous_state.comparison) reset_camera(reloader.assets);
    if (state.is_furnace != previous_state.is_furnace && reload_assets(&reloader) != BAKE_OK)
        state.is_furnace = previous_state.is_furnace;
    needs_redraw = true;
}

static void handle_cursor_move(GLFWwindow *window, double x, double y) {
    const float delta_x = DEGREES_PER_PIXEL * (float)(x - cursor_position[0]),
                delta_y = DEGREES_PER_PIXEL * (float)(y - cursor_position[1]);
    cursor_position[0] = x;
    cursor_position[1] = y;
    if (glfwGetMouseButton(window, GLFW_MOUSE_BUTTON_LEFT) == GLFW_PRESS) {
        add_angle(&cli_camera.orbit[0], -delta_x);
        cli_camera.orbit[1] = bake_clampf(cli_camera.orbit[1] + delta_y, -90, 90);
        disable_comparison();
    } else if (glfwGetMouseButton(window, GLFW_MOUSE_BUTTON_RIGHT) == GLFW_PRESS) {
        add_angle(&state.light_rotation[0], delta_x);
        add_angle(&state.light_rotation[1], delta_y);
        needs_redraw = true;
    }
}

static void handle_scroll(GLFWwindow *, double, double y) {
    if (isnan(cli_camera.eye[0]))
        cli_camera.zoom = bake_clampf(cli_camera.zoom * powf(1.1F, (float)y), 0.051F, 100);
    else if (y != 0)
        move_camera(y > 0 ? 'w' : 's');
    disable_comparison();
}

static void handle_drop(GLFWwindow *, int count, const char **paths) {
    add_files(&reloader, paths, (size_t)count);
    needs_redraw = true;
}

static void handle_refresh(GLFWwindow *) {
    needs_redraw = true;
}

static void handle_resize(GLFWwindow *window, int width, int height) {
    if (width > 0 && height > 0) handle_refresh(window);
}

static GLFWwindow *open_window(GLsizei width, GLsizei height) {
    GLFWwindow *window = nullptr;
    if (glfwInit()) {
        glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
        glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
        glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
        glfwWindowHint(GLFW_OPENGL_FORWARD_COMPAT, GLFW_TRUE);
        window = glfwCreateWindow(width, height, "bake-view", nullptr, nullptr);
    }
    if (!window) {
        const char *reason = nullptr;
        glfwGetError(&reason);
        cli_fail("cannot open a window (%s); without a display, use --screenshot", reason ? reason : "no reason given");
    }
    glfwMakeContextCurrent(window);
    glfwSwapInterval(1);
    glfwSetKeyCallback(window, handle_key);
    glfwSetCharCallback(window, handle_character);
    glfwSetCursorPosCallback(window, handle_cursor_move);
    glfwSetDropCallback(window, handle_drop);
    glfwSetScrollCallback(window, handle_scroll);
    glfwSetWindowRefreshCallback(window, handle_refresh);
    glfwSetFramebufferSizeCallback(window, handle_resize);
    return window;
}

static void present_frame(GLFWwindow *window) {
    int width, height;
    glfwGetFramebufferSize(window, &width, &height);
    if (width == 0 || height == 0) return;
    state.width = (uint32_t)width;
    state.height = (uint32_t)height;
    const double start_time = get_monotonic_time();
    render_frame(&reloader.context);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    glFinish();
    reloader.context.frame_seconds = get_monotonic_time() - start_time;
    glfwSwapBuffers(window);

    char *status_text = format_status_text(&reloader.context), *title = cli_format("bake-view: %s", status_text);
    for (char *newline = title; (newline = strchr(newline, '\n'));) *newline = ' ';
    glfwSetWindowTitle(window, title);
    free(title);
    free(status_text);
}

void run_window(asset_set *assets) {
    init_reloader(&reloader, assets);
    GLFWwindow *window = open_window((GLsizei)state.width, (GLsizei)state.height);
    if (isnan(state.exposure)) state.exposure = compute_auto_exposure(&reloader.context);
    for (double time = get_monotonic_time(), last_poll_time = time; !glfwWindowShouldClose(window);) {
        if (needs_redraw) present_frame(window);
        const bool is_animating = state.mode == VIEW_SCENE && state.dynamic_object_time >= 0;
        needs_redraw = is_animating || state.is_light_spinning;
        glfwWaitEventsTimeout(needs_redraw ? 0.001 : POLL_INTERVAL_SECONDS);
        const float delta_seconds = (float)fmin(get_monotonic_time() - time, 0.1);
        time = get_monotonic_time();
        if (is_animating && state.dynamic_object_time >= 0) state.dynamic_object_time += delta_seconds;
        if (state.is_light_spinning) add_angle(&state.light_rotation[0], 20 * delta_seconds);
        if (time - last_poll_time < POLL_INTERVAL_SECONDS) continue;
        last_poll_time = time;
        if (!poll_file_changes(&reloader)) continue;
        reload_assets(&reloader);
        needs_redraw = true;
    }
    free_reloader(&reloader);
    glfwTerminate();
}
