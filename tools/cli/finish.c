#include "cli/finish.h"

#include "cli/depfile.h"
#include "cli/file_list.h"
#include "cli/files.h"
#include "cli/messages.h"
#include "cli/report.h"
#include "cli/state.h"

#include <stdarg.h>

/* Writes either the logs that are streams or those that are staged. */
static void write_logs(bool are_streams, const cJSON *products, const char *summary) {
    for (log_kind kind = 0; kind < LOG_KIND_COUNT; kind++) {
        const log_output output = get_log_output(kind);
        if (!output.file || output.is_stream != are_streams) continue;
        if (kind == LOG_DEPFILE) write_depfile(output.file, get_output_path(0));
        if (kind == LOG_FILE_LIST) write_file_list(output.file);
        if (kind == LOG_REPORT) write_report(output.file, cJSON_Duplicate(products, true), summary);
        if (output.is_stream && (ferror(output.file) | fclose(output.file)) != 0) cli_fail_to_write(output.path);
    }
}

void cli_finish(const char *format, ...) {
    char summary[1024], others[32] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(summary, sizeof summary, format, arguments);
    va_end(arguments);

    cJSON *products = cJSON_CreateArray();
    double total_size = 0;
    for (int i = 0; i < get_output_count(); i++) {
        if (!is_product_output(i)) continue;
        const double size = (double)close_output(i);
        append_file_entry(products, get_output_path(i), size);
        total_size += size;
    }
    write_logs(false, products, summary);
    for (int i = 0; i < get_output_count(); i++)
        if (!is_product_output(i)) close_output(i);
    commit_outputs();
    /* After the commit, so that the reader finds the outputs, and a closed pipe does not discard them. */
    write_logs(true, products, summary);
    const int product_count = cJSON_GetArraySize(products);
    cJSON_Delete(products);
    if (cli.quiet) return;
    if (product_count > 1) snprintf(others, sizeof others, " and %d more", product_count - 1);
    print_message("%s%s: %s; %.1f %s in %.2f s", get_output_path(0), others, summary,
                  total_size / (total_size < 1e6 ? 1e3 : 1e6), total_size < 1e6 ? "kB" : "MB", get_elapsed_seconds());
}
