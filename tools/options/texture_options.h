/* The options for texture outputs. */
#pragma once
#include "cli/option.h"
#include "container/container.h"
#include "product/engine_target.h"
#include "product/texture_output.h"

extern const cli_option cli_target_options[];   /* --target, for cubes, SH and tables. */
extern const cli_option cli_compress_options[]; /* --compress. */
extern const cli_option cli_lobe_options[];     /* --lobe and --gamma. */
extern const char *const cli_compression_names[];

const engine_target *cli_get_target(void);
bake_lobe cli_get_lobe(void);

/* For cli_option.get_choice: the name of target `index` among those with `feature`, or nullptr past the last. */
const char *cli_get_target_name(target_feature feature, uint32_t index);

/* Returns the container for the extension of `path`, the value of `flag`. `allowed` lists extensions, each followed by
 * a space. */
const container *cli_require_container(const char *flag, const char *path, const char *allowed);

/* Stages an output with sidecars. The caller sets `settings`. */
texture_output cli_stage_product(const char *path, const engine_target *engine);

/* The same for a texture, whose container must be able to store the format. */
texture_output cli_stage_texture(const char *path, const char *format_name, const engine_target *engine);

/* Returns the index of `name`, which ends at a space or NUL and must be in `choices`. */
uint32_t cli_find_choice(const char *const *choices, const char *name);
