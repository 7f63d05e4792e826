/* The lighting options of the path-traced bakes. */
#pragma once
#include <bake/lighting.h>

#include "cli/option.h"

extern const cli_option cli_light_options[]; /* --env. */
extern const cli_option cli_sun_options[];   /* --sun and --sun-color. */
extern const cli_option cli_path_options[];  /* --bounces and --seed, which set cli_lighting. */
extern bake_lighting cli_lighting;

/* Requires that --sun was given or inherited. */
bake_status cli_try_get_sun(bake_light *out, bake_error *error);

/* Returns nullptr without --sun. */
const bake_light *cli_get_sun(void);

/* Like cli_get_sun, and rejects --sun-color without --sun. */
const bake_light *cli_read_sun(void);

/* The environment and sun that the result points to are static. */
bake_lighting cli_read_lighting(void);

/* Fails, naming the options that add light, if neither cli_lighting nor the scene at `path` has any. */
void cli_require_light(const bake_scene *scene, const char *path);
