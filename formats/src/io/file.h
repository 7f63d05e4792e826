/* What all readers and writers share. Messages leave out the name of the file that the caller asked for.
 * Writers take a stream and leave it to the caller to notice a failed write when closing it. */
#pragma once
#include "io/file_type.h"

#include <stdio.h>

typedef struct io_context {
    const bake_run *run;
    void (*on_warning)(void *user, const char *message); /* Optional. */
    void (*on_input)(void *user, const char *path);      /* Optional; called for every file that is read. */
    void *user;
    void (*on_unread_input)(void *user, const char *path); /* Optional; for a file that is missing or unreadable. */
} io_context;

[[gnu::format(printf, 2, 3)]] void report_warning(const io_context *context, const char *format, ...);

void report_unread_input(const io_context *context, const char *path);

/* Opens a file for reading and reports it to context->on_input. Directories, empty files and Git LFS pointers are
 * rejected. */
bake_status open_input(const char *path, const io_context *context, FILE **out, bake_error *error);

/* Opens a file like open_input, and detects its type from its first bytes. */
bake_status read_file_type(const char *path, const io_context *context, file_type *out, bake_error *error);

/* The data is followed by a NUL byte, which out->size does not count. */
bake_status read_file_bytes(const char *path, const io_context *context, bake_bytes *out, bake_error *error);
