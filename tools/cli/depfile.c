#include "cli/depfile.h"

#include "cli/messages.h"
#include "cli/state.h"

#include <string.h>

/* Make and Ninja both understand the escapes for space, #, : and $. With any other escape, Ninja rebuilds every time.
 */
static void write_escaped(FILE *file, const char *path, bool is_target) {
    if (strpbrk(path, "\n\r\t;|")) cli_fail("--depfile: Make cannot escape the path %s; rename it", path);
    for (const char *c = path; *c; c++) {
        if (strchr(" #:*?[", *c) || (is_target && *c == '%')) fputc('\\', file);
        if (*c == '$') fputc('$', file);
        if (*c == '=')
            fputs("$(strip =)", file);
        else
            fputc(*c, file);
    }
}

static void write_prerequisites(FILE *file, const path_list *paths) {
    for (size_t i = 0; i < paths->count; i++) {
        fputc(' ', file);
        write_escaped(file, paths->items[i], false);
    }
}

/* An empty rule for each input lets Make continue if that file has been deleted. */
static void write_empty_rules(FILE *file, const path_list *paths) {
    for (size_t i = 0; i < paths->count; i++) {
        write_escaped(file, paths->items[i], true);
        fputs(":\n", file);
    }
}

void write_depfile(FILE *file, const char *target) {
    write_escaped(file, target, true);
    fputc(':', file);
    write_prerequisites(file, &cli.inputs);
    write_prerequisites(file, &cli.unreadable_inputs);
    fputc('\n', file);
    write_empty_rules(file, &cli.inputs);
    write_empty_rules(file, &cli.unreadable_inputs);
}
