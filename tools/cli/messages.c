#include "cli/messages.h"

#include "cli/state.h"
#include "core/memory.h"
#include "io/json.h"

#include <errno.h>
#include <math.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static bool progress_is_showing;

static void clear_progress(void) {
    if (progress_is_showing) fputs("\r\033[K", stderr);
    progress_is_showing = false;
}

bool show_progress(void *, const char *stage, double fraction) {
    static double stage_start, last_shown, last_fraction = 1;
    const double time = get_elapsed_seconds();
    if (last_fraction >= 1) stage_start = time;
    last_fraction = fraction;
    if (fraction >= 1) {
        clear_progress();
    } else if (fraction > 0 && time - stage_start > 0.25 && time - last_shown > 0.1) {
        const long remaining = lround(ceil((time - stage_start) * (1 - fraction) / fraction));
        fprintf(stderr, "\r%s: %s %2.0f%%, %ld:%02ld left\033[K", cli.tool, stage, floor(100 * fraction),
                remaining / 60, remaining % 60);
        progress_is_showing = true;
        last_shown = time;
    }
    return true;
}

/* One write per line, so that the lines of parallel jobs do not interleave. */
[[gnu::format(printf, 2, 0)]] static void print_line(const char *label, const char *format, va_list arguments) {
    char text[4096];
    vsnprintf(text, sizeof text, format, arguments);
    clear_progress();
    fprintf(stderr, "%s: %s%s\n", cli.tool, label, text);
}

#define PRINT_LINE(label, format)                                                                                      \
    do {                                                                                                               \
        va_list arguments;                                                                                             \
        va_start(arguments, format);                                                                                   \
        print_line(label, format, arguments);                                                                          \
        va_end(arguments);                                                                                             \
    } while (0)

void print_message(const char *format, ...) {
    PRINT_LINE("", format);
}

void print_warning(void *, const char *message) {
    if (!cli.warnings) cli.warnings = cJSON_CreateArray();
    cJSON_AddItemToArray(cli.warnings, json_create_text(message));
    print_message("warning: %s", message);
}

void cli_fail(const char *format, ...) {
    PRINT_LINE("error: ", format);
    exit(1);
}

void cli_fail_usage(const char *format, ...) {
    PRINT_LINE("error: ", format);
    exit(2);
}

void cli_fail_with_status(bake_status status, const char *context) {
    print_message("error: %s%s%s", context ? context : "", context ? ": " : "", cli.error.message);
    exit(status == BAKE_ERROR_ARGUMENT ? 2 : 1);
}

void *require_allocation(void *memory) {
    if (!memory) cli_fail("out of memory");
    return memory;
}

char *cli_format(const char *format, ...) {
    char *text;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return require_allocation(length < 0 ? nullptr : text);
}

void *cli_allocate(size_t count, size_t size) {
    return require_allocation(allocate_array(count, size));
}

void cli_fail_to_write(const char *path) {
    cli_fail("cannot write %s: %s", path, errno == ENOMEM ? "out of memory" : strerror(errno));
}

void cli_flush_output(void) {
    if (fflush(stdout) != 0 || ferror(stdout)) cli_fail("cannot write to standard output: %s", strerror(errno));
}
