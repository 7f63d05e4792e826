#include "cli/file_list.h"

#include "cli/files.h"
#include "cli/messages.h"
#include "cli/platform.h"
#include "cli/state.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static void write_entry(FILE *file, const char *kind, const char *path) {
    if (strchr(path, '\n')) cli_fail("--file-list: the path %s has a line break; rename it", path);
    fprintf(file, "%s %s\n", kind, path);
}

/* Returns the length of the longest prefix of `path` that ends in a slash and names a directory. */
static size_t measure_existing_prefix(const char *path) {
    char *prefix = require_allocation(strdup(path));
    size_t length = strlen(prefix);
    while (length > 0 && !(prefix[length - 1] == '/' && get_file_status(prefix).is_directory)) prefix[--length] = '\0';
    free(prefix);
    return length;
}

/* Names in assets match in any letter case, so the components that do not exist become a case-insensitive pattern. */
static void write_missing_entry(FILE *file, const char *path) {
    const size_t prefix_length = measure_existing_prefix(path);
    fputs("missing ", file);
    for (size_t i = 0; path[i]; i++) {
        const int character = (unsigned char)path[i];
        if (i >= prefix_length && isalpha(character))
            fprintf(file, "[%c%c]", tolower(character), toupper(character));
        else if (strchr("*?[", character))
            fprintf(file, "[%c]", character);
        else
            fputc(character == '\\' || character == '\n' ? '?' : character, file);
    }
    fputc('\n', file);
}

void write_file_list(FILE *file) {
    for (size_t i = 0; i < cli.inputs.count; i++) write_entry(file, "input", cli.inputs.items[i]);
    for (size_t i = 0; i < cli.unreadable_inputs.count; i++) write_entry(file, "input", cli.unreadable_inputs.items[i]);
    for (int i = 0; i < get_output_count(); i++)
        if (is_product_output(i)) write_entry(file, "output", get_output_path(i));
    for (size_t i = 0; i < cli.missing_inputs.count; i++) write_missing_entry(file, cli.missing_inputs.items[i]);
}
