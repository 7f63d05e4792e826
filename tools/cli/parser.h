/* Parses the command line, and answers queries about it. */
#pragma once
#include "cli/option.h"

#include <cjson/cJSON.h>

/* Handles --help and --version itself. `command` must last as long as the process. */
void cli_parse(const cli_command *command, int argc, const char **argv);

bool cli_is_given(const char *name);

/* cli_serialize_arguments returns the operand and the given options that affect the result, without directories.
 * cli_replay_arguments applies them in place of this run's; `arguments` must outlive the use of options. */
cJSON *cli_serialize_arguments(void);

void cli_replay_arguments(const cli_command *command, const cJSON *arguments);

/* nullptr if the command has no such option. */
const cli_option *cli_find_option(const char *name);

/* Whether the option was given, or a baked file's `settings` have a number or an array for it. */
bool cli_is_given_or_inherited(const char *name, const cJSON *settings);

/* Sets an option from `settings`, unless it was given. The second returns cli_is_given_or_inherited. */
bake_status cli_try_inherit_option(const char *name, const cJSON *settings, bake_error *error);
bool cli_inherit_option(const char *name, const cJSON *settings);

/* A usage error if any of the table's options was given; `reason` follows its name. */
bake_status cli_try_reject_options(const cli_option *table, const char *reason, bake_error *error);
void cli_reject_options(const cli_option *table, const char *reason);

/* The inputs' names and the current value of every option that affects the result. */
const cJSON *cli_get_settings(void);
