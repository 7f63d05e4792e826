/* The tools' operating-system calls. Functions that can fail set errno. */
#pragma once
#include <bake/base.h>

#include <limits.h>
#include <stdio.h>

/* In seconds. */
double get_monotonic_time(void);

typedef struct resource_usage {
    double cpu_seconds, peak_bytes;
} resource_usage;

resource_usage get_resource_usage(void);
bool is_terminal(FILE *stream);

/* Occupies any closed descriptor from 0 to 2, so that no file opened later receives a standard stream's data. */
void reserve_standard_descriptors(void);

/* OpenImageIO may load OpenBLAS, which bake never calls. Its worker threads retry a failed allocation forever. */
void disable_blas_threads(void);

/* Keeps the heap on huge pages. Faulting memory in by 4 kB pages can take half of a small bake. */
void prepare_heap(void);

typedef struct file_status {
    bool exists, is_regular, is_directory;
    uint64_t device, inode, size, modification_time; /* The time is in nanoseconds. */
} file_status;

file_status get_file_status(const char *path);

/* Returns an absolute path without symbolic links, or nullptr if `path` does not exist. Release it with free(). */
char *get_canonical_path(const char *path);

/* Returns false if `path` is not a symbolic link. */
bool read_symbolic_link(const char *path, char target[PATH_MAX]);

/* Returns a descriptor that this process has open for writing on the file at `path`, or -1. */
int find_output_descriptor(const char *path);

/* Returns a stream that shares the descriptor's offset, or nullptr on failure. */
FILE *open_descriptor_copy(int descriptor);

/* Removes temporary files and lock files at exit and on fatal signals. Third-party libraries abort or crash on some
 * failed allocations, so a crash with errno ENOMEM becomes an error message from `tool` and exit status 1. */
void install_signal_handlers(const char *tool);

constexpr int MAX_TEMPORARY_FILES = 128;
#define TEMPORARY_SUFFIX "XXXXXXXXXXXXXXXX"

/* Creates a file from `path_template`, which ends in TEMPORARY_SUFFIX and must stay valid. Returns nullptr on failure.
 */
FILE *create_temporary_file(char *path_template);

/* Copies the mode, the ACL and, where permitted, the owner and group. Does nothing if `source_path` does not exist. */
void copy_permissions(const char *source_path, FILE *file);

/* Creates a lock file and waits for an exclusive lock on it, if the file system has locks. `path` must stay valid until
 * release_file_locks, which removes the files. */
void acquire_file_lock(const char *path);
void release_file_locks(void);

/* Renames temporary file i to destinations[i], from the last to the first, and then removes `stale_paths`. Signals are
 * deferred, so they never leave a partial set. Returns the index of a rename that failed, or -1. */
int commit_temporary_files(char *const *destinations, char *const *stale_paths, size_t stale_count);

/* Maps a flushed file and calls `edit` on its bytes. Returns false on failure. */
bool edit_mapped_file(FILE *file, size_t size, void (*edit)(bake_bytes bytes));
