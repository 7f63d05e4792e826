#include "view/view_defaults.h"

#include "cli/parser.h"
#include "options/default_camera.h"
#include "view/assets.h"
#include "view/view_state.h"

view_mode choose_view_mode(const asset_set *assets) {
    view_mode mode = VIEW_MODE_COUNT - 1;
    while (!is_view_mode_available(assets, mode) || (mode == VIEW_UNLIT && assets->has_environment)) mode--;
    return mode == VIEW_SPHERES && !assets->has_environment ? VIEW_SHEET : mode;
}

void reset_camera(const asset_set *assets) {
    const cJSON *reference_settings = json_get(assets->products[PRODUCT_RENDER].metadata, "settings");
    for (const cli_option *option = cli_camera_options; option->name; option++)
        cli_inherit_option(option->name, reference_settings);
    if (reference_settings && !cJSON_IsArray(json_get(reference_settings, "eye")) && !cli_is_given("eye"))
        cli_camera.eye[0] = NAN;
    cli_inherit_option("roughness", reference_settings);
    cli_inherit_option("metalness", reference_settings);
    if (!reference_settings) cli_apply_default_camera(assets->default_cameras[state.mode]);
}
