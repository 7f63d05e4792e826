/* The statistics of a run, as JSON for scripts. */
#pragma once
#include <cjson/cJSON.h>
#include <stdio.h>

/* Records an error estimate for the report. */
void cli_record_estimate(const char *name, float value);

void append_file_entry(cJSON *files, const char *path, double size);

/* Takes ownership of `outputs`, a list from append_file_entry. */
void write_report(FILE *file, cJSON *outputs, const char *summary);
