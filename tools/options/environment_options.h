/* The options for ENV arguments. */
#pragma once
#include <bake/sh.h>
#include <bake/wavelet.h>

#include "cli/option.h"

#define CLI_ENV_HELP                                                                                                   \
    "ENV is a lat-long image, a cross, a strip, an angular probe, one of six face files\n"                             \
    "(sky_px.png, ...), a KTX2, KTX or DDS cube, or a color such as 1,1,1."
#define CLI_ALREADY_BAKED "changes an environment as it is read, and this light is already baked"

extern const cli_option cli_environment_options[]; /* --layout, --rotate, --mirror and --clamp. */
extern const cli_option cli_exposure_options[];    /* --exposure, which has another meaning in the viewer. */

bake_status cli_try_read_environment(const char *source, bake_environment *out, bake_error *error);
bake_environment cli_read_environment(const char *source);

/* `source` is an ENV, or a .json file of that kind. */
bake_wavelet_light cli_read_wavelet_light(const char *source, uint32_t size, uint32_t term_limit);
bake_sh cli_read_sh_light(const char *source, uint32_t band_count);

/* A usage error if an option of either table was given; `reason` follows the option's name. */
void cli_reject_environment_options(const char *reason);
