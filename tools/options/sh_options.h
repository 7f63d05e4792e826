/* The options for SH outputs. */
#pragma once
#include "cli/option.h"
#include "product/sh_product.h"

#include <stdio.h>

extern const cli_option cli_window_options[]; /* --window. */

/* Chooses the default window mode, and stages an SH file unless `path` is nullptr. */
FILE *cli_stage_sh(const char *flag, const char *path);

/* Projects and windows the environment, in the target's style. */
sh_content cli_bake_sh(const bake_environment *environment, uint32_t band_count, bool irradiance);

/* Measures content->accuracy, and writes the file. */
void cli_write_sh(FILE *file, const char *path, sh_content *content, const bake_environment *environment,
                  const cJSON *settings);
