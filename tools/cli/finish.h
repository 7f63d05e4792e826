/* The last step of every command that writes files. */
#pragma once
#include <stdio.h>

/* Renames the staged files, writes the depfile and the report, and prints a one-line summary that includes the given
 * text. */
[[gnu::format(printf, 1, 2)]] void cli_finish(const char *format, ...);
