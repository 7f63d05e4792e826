/* The process-wide state of a command. */
#pragma once
#include "io/file.h"

#include <cjson/cJSON.h>

typedef struct path_list {
    char **items;
    size_t count;
} path_list;

/* What the command line asked for, and what library calls need. */
typedef struct cli_state {
    const char *tool;
    const char **operands;
    size_t operand_count;
    path_list inputs;                            /* Every file that has been read. */
    path_list unreadable_inputs, missing_inputs; /* Files that could not be opened, by whether they exist. */
    const char *output, *depfile, *file_list, *report;
    bool quiet;
    uint64_t ray_count;
    bake_noise_stats noise_stats;
    double start_time; /* From get_monotonic_time. */
    cJSON *warnings;   /* Those printed so far; nullptr if there are none. */
    bake_run run;
    io_context io;
    bake_error error;
} cli_state;

extern cli_state cli;

double get_elapsed_seconds(void);
