/* Prints a manual page or a bash completion script to standard output. */
#pragma once
#include "cli/option.h"

#include <stddef.h>

typedef enum description_format { DESCRIBE_NOTHING, DESCRIBE_MAN, DESCRIBE_BASH } description_format;

void describe_command(const cli_command *command, const cli_option *options, size_t count, description_format format);
