/* Errors, warnings and progress, all on standard error. The cli_fail functions exit with status 1, or 2 for a usage
 * error. A function with `try_` in its name returns a status where its counterpart exits; BAKE_ERROR_ARGUMENT is a
 * usage error. */
#pragma once
#include <bake/base.h>

#include <stdio.h>

[[gnu::format(printf, 1, 2), noreturn]] void cli_fail(const char *format, ...);

[[gnu::format(printf, 1, 2), noreturn]] void cli_fail_usage(const char *format, ...);

/* Fails with cli.error, prefixed by `context` unless that is nullptr. */
[[noreturn]] void cli_fail_with_status(bake_status status, const char *context);

static inline void cli_check(bake_status status, const char *context) {
    if (status != BAKE_OK) cli_fail_with_status(status, context);
}

[[gnu::format(printf, 1, 2)]] void print_message(const char *format, ...);

/* Callbacks for io_context and bake_run. */
void print_warning(void *user, const char *message);
bool show_progress(void *user, const char *stage, double fraction);

/* Fails if `memory` is nullptr, and otherwise returns it. */
void *require_allocation(void *memory);

/* Both are released with free(). The first is zeroed. */
void *cli_allocate(size_t count, size_t size);

[[gnu::format(printf, 1, 2)]] char *cli_format(const char *format, ...);

/* Fails with errno as the reason. */
[[noreturn]] void cli_fail_to_write(const char *path);

/* Fails if standard output could not be written. */
void cli_flush_output(void);
