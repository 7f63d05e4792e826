/* --noise and --max-samples, and the noise that a traced bake reached. */
#pragma once
#include "cli/option.h"

/* Two rows of an option table. `options` is a baker's options struct, and `receiver` a string literal. */
#define CLI_NOISE_OPTIONS(options, receiver, limit)                                                                    \
    {"noise",                                                                                                          \
     CLI_NUMBERS,                                                                                                      \
     &(options).noise,                                                                                                 \
     "FRACTION",                                                                                                       \
     "sample each " receiver " until its relative standard error is below this",                                       \
     .low = 1e-5,                                                                                                      \
     .high = 1},                                                                                                       \
    {                                                                                                                  \
        "max-samples", CLI_COUNT, &(options).max_sample_count, "N",                                                    \
            "the most paths that --noise spends on one " receiver, .low = 1, .high = (limit)                           \
    }

/* --samples fixes the path count, so it is a usage error to combine it with either option. */
void cli_validate_noise_options(void);

/* Adds the noise statistics to the report, and returns them as a clause for the summary, such as "; noise 0.8%". The
 * clause is empty if no receiver was traced. */
const char *cli_report_noise(void);
