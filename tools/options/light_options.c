#include "options/light_options.h"

#include "cli/messages.h"
#include "cli/parser.h"
#include "cli/state.h"
#include "core/status.h"
#include "integrator/light_sources.h"
#include "options/environment_options.h"

bake_lighting cli_lighting = {.bounce_limit = BAKE_BOUNCES_CONVERGED};
static const char *environment_source;
static float sun_direction[3] = {NAN}, sun_color[3] = {3, 3, 3};

const cli_option cli_light_options[] = {{"env", CLI_TEXT, &environment_source, "ENV",
                                         "the sky: an image, a cube or a color such as 1,1,1", .is_path = true},
                                        {}};

const cli_option cli_sun_options[] = {
    {"sun", CLI_NUMBERS, sun_direction, "X,Y,Z", "add a sun in this direction", -1e30, 1e30, 3, .default_text = "none"},
    {"sun-color", CLI_NUMBERS, sun_color, "R,G,B", "the sun's irradiance, in lux", 0, 1e30, .length = 3},
    {}};

const cli_option cli_path_options[] = {
    {"bounces", CLI_COUNT, &cli_lighting.bounce_limit, "N",
     "the maximum number of bounces; 0 is direct light with shadows", 0, 1000000, .default_text = "until converged"},
    {"seed", CLI_COUNT, &cli_lighting.seed, "N", "the seed of the random paths", .high = UINT32_MAX},
    {}};

bake_status cli_try_get_sun(bake_light *out, bake_error *error) {
    *out = (bake_light){.direction = {-sun_direction[0], -sun_direction[1], -sun_direction[2]},
                        .intensity = {sun_color[0], sun_color[1], sun_color[2]}};
    if (bake_largest(bake_abs(out->direction)) == 0)
        return set_error(error, BAKE_ERROR_ARGUMENT, "--sun: the direction is zero");
    return BAKE_OK;
}

const bake_light *cli_get_sun(void) {
    static bake_light sun;
    if (isnan(sun_direction[0])) return nullptr;
    cli_check(cli_try_get_sun(&sun, &cli.error), nullptr);
    return &sun;
}

const bake_light *cli_read_sun(void) {
    if (cli_is_given("sun-color") && !cli_is_given("sun")) cli_fail_usage("--sun-color needs --sun");
    return cli_get_sun();
}

bake_lighting cli_read_lighting(void) {
    static bake_environment environment;
    cli_lighting.sun = cli_read_sun();
    if (environment_source) {
        environment = cli_read_environment(environment_source);
        cli_lighting.sky = &environment;
    } else {
        cli_reject_environment_options("changes the sky, and needs --env");
    }
    return cli_lighting;
}

void cli_require_light(const bake_scene *scene, const char *path) {
    if (!cli_lighting.sky && !has_light_sources(scene, cli_lighting.sun))
        cli_fail("%s: the scene has no light: it needs an environment (--env), a sun (--sun), glTF lights or an "
                 "emissive material",
                 path);
}
