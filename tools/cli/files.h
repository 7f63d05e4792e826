/* The files that a run writes. An output appears complete or not at all. */
#pragma once
#include <stddef.h>
#include <stdio.h>

/* Opens a temporary file that cli_finish renames to `path`. Stage the main output first, because it is renamed last.
 * Stage before baking, so that an unwritable directory is reported early. */
FILE *cli_stage_output(const char *path);

/* Fails unless `path`, the value of `flag`, has the extension. */
void cli_require_extension(const char *flag, const char *path, const char *extension);

/* A usage error if both paths lead to one file. */
void reject_overwrite(const char *input, const char *output);

/* Files about the run, as opposed to its products. They are opened with the first output. */
typedef enum log_kind { LOG_DEPFILE, LOG_FILE_LIST, LOG_REPORT, LOG_KIND_COUNT } log_kind;

typedef struct log_output {
    const char *path;
    FILE *file;     /* nullptr if it was not requested. */
    bool is_stream; /* Standard output, a pipe, a device or an inherited descriptor, which is written in place. */
} log_output;

log_output get_log_output(log_kind kind);

/* Staged files are indexed in the order in which they were staged. Logs are among them, except for streams. */
int get_output_count(void);
const char *get_output_path(int index);
bool is_product_output(int index);

/* Closes a staged file, writing its checksum first if it is a product. Returns its size in bytes. */
size_t close_output(int index);

/* Renames the closed files to their final paths, in reverse order, and removes stale level images. The commits of
 * concurrent runs do not interleave. */
void commit_outputs(void);
