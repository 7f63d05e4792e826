#include "cli/files.h"

#include "cli/messages.h"
#include "cli/path_list.h"
#include "cli/platform.h"
#include "cli/stale_levels.h"
#include "cli/state.h"
#include "io/path.h"
#include "product/product_file.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static struct {
    char *paths[MAX_TEMPORARY_FILES];
    char *destinations[MAX_TEMPORARY_FILES]; /* Absolute, with symbolic links resolved. */
    FILE *files[MAX_TEMPORARY_FILES];
    bool is_product[MAX_TEMPORARY_FILES];
    int count;
    log_output logs[LOG_KIND_COUNT];
} outputs;

void reject_overwrite(const char *input, const char *output) {
    if (is_same_file(input, output))
        cli_fail_usage("%s is an input, so it cannot be an output; choose another name", output);
}

/* Returns the path of `name` in the directory of `path`. */
static char *make_sibling_path(const char *path, const char *name) {
    return cli_format("%.*s%s", (int)(get_base_name(path) - path), path, name);
}

/* Like get_canonical_path, for a file that need not exist yet, also at the end of a symbolic link. */
static char *resolve_output_path(const char *path) {
    char *resolved = get_canonical_path(path), target[PATH_MAX];
    if (resolved) return resolved;
    if (errno != ENOENT) cli_fail_to_write(path);
    char *name = require_allocation(strdup(path));
    while (read_symbolic_link(name, target)) { /* A cycle would have failed with ELOOP. */
        char *next = make_sibling_path(*target == '/' ? "" : name, target);
        free(name);
        name = next;
    }
    char *directory = make_sibling_path(name, "."), *canonical = get_canonical_path(directory);
    if (!canonical && errno == ENOENT) cli_fail("cannot write %s: its directory does not exist; create it first", path);
    if (!canonical) cli_fail_to_write(path);
    resolved = cli_format("%s/%s", canonical, get_base_name(name));
    free(name);
    free(directory);
    free(canonical);
    return resolved;
}

static FILE *stage_file(const char *path, bool is_product) {
    if ((unsigned)outputs.count >= MAX_TEMPORARY_FILES)
        cli_fail_usage("one run writes at most %d files", MAX_TEMPORARY_FILES);
    const file_status existing = get_file_status(path);
    if (existing.exists && !existing.is_regular) cli_fail("cannot write %s: it is not a regular file", path);
    const int index = outputs.count++;
    const char *destination = outputs.destinations[index] = resolve_output_path(path);
    outputs.paths[index] = require_allocation(strdup(path));
    outputs.is_product[index] = is_product;
    for (size_t i = 0; i < cli.inputs.count; i++) reject_overwrite(cli.inputs.items[i], path);
    for (int i = 0; i < index; i++)
        if (strcmp(outputs.destinations[i], destination) == 0)
            cli_fail_usage("%s is named for two outputs; choose another name", path);

    outputs.files[index] = create_temporary_file(make_sibling_path(destination, ".bake-" TEMPORARY_SUFFIX));
    if (!outputs.files[index]) cli_fail_to_write(path);
    copy_permissions(destination, outputs.files[index]);
    return outputs.files[index];
}

static log_output open_log(const char *path) {
    if (!path) return (log_output){};
    const int descriptor = strcmp(path, "-") == 0 ? fileno(stdout) : find_output_descriptor(path);
    const file_status existing = get_file_status(path);
    if (descriptor < 0 && (!existing.exists || existing.is_regular))
        return (log_output){path, stage_file(path, false), false};
    FILE *stream = descriptor < 0 ? fopen(path, "w") : open_descriptor_copy(descriptor);
    if (!stream) cli_fail_to_write(path);
    return (log_output){path, stream, true};
}

FILE *cli_stage_output(const char *path) {
    FILE *file = stage_file(path, true);
    if (outputs.count > 1) return file;
    outputs.logs[LOG_DEPFILE] = open_log(cli.depfile);
    outputs.logs[LOG_FILE_LIST] = open_log(cli.file_list);
    outputs.logs[LOG_REPORT] = open_log(cli.report);
    return file;
}

void cli_require_extension(const char *flag, const char *path, const char *extension) {
    if (!has_extension(path, extension)) cli_fail_usage("%s %s: the name must end in %s", flag, path, extension);
}

log_output get_log_output(log_kind kind) {
    return outputs.logs[kind];
}

int get_output_count(void) {
    return outputs.count;
}

const char *get_output_path(int index) {
    return outputs.paths[index];
}

bool is_product_output(int index) {
    return outputs.is_product[index];
}

size_t close_output(int index) {
    FILE *file = outputs.files[index];
    if (fflush(file) != 0 || ferror(file)) cli_fail_to_write(outputs.paths[index]);
    const size_t size = (size_t)ftell(file);
    const bool has_checksum = outputs.is_product[index] && size > 0;
    if ((has_checksum && !edit_mapped_file(file, size, write_product_checksum)) || fclose(file) != 0)
        cli_fail_to_write(outputs.paths[index]);
    return size;
}

static int compare_paths(const void *first, const void *second) {
    return strcmp(*(char *const *)first, *(char *const *)second);
}

/* Locks in sorted order, which prevents a deadlock between runs. Returns the lock files' paths. */
static path_list lock_output_directories(void) {
    path_list lock_paths = {};
    for (int i = 0; i < outputs.count; i++) {
        char *path = make_sibling_path(outputs.destinations[i], ".bake-lock");
        add_unique_path(&lock_paths, path);
        free(path);
    }
    if (lock_paths.count > 1) qsort(lock_paths.items, lock_paths.count, sizeof *lock_paths.items, compare_paths);
    for (size_t i = 0; i < lock_paths.count; i++) acquire_file_lock(lock_paths.items[i]);
    return lock_paths;
}

void commit_outputs(void) {
    path_list lock_paths = lock_output_directories();
    path_list stale_paths = find_stale_levels(&(path_list){outputs.paths, (size_t)outputs.count});
    const int failed_index = commit_temporary_files(outputs.destinations, stale_paths.items, stale_paths.count);
    if (failed_index >= 0) cli_fail_to_write(outputs.paths[failed_index]);
    release_file_locks();
    free_path_list(&stale_paths);
    free_path_list(&lock_paths);
}
