#include "cli/inputs.h"

#include "cli/files.h"
#include "cli/path_list.h"
#include "cli/platform.h"
#include "cli/state.h"

void record_input(void *, const char *path) {
    if (!add_unique_path(&cli.inputs, path)) return;
    for (int i = 0; i < get_output_count(); i++) reject_overwrite(path, get_output_path(i));
}

void record_unread_input(void *, const char *path) {
    const file_status status = get_file_status(path);
    if (!status.exists) add_unique_path(&cli.missing_inputs, path);
    if (status.is_regular) add_unique_path(&cli.unreadable_inputs, path);
}
