/* Records the files that a run reads or looks for. */
#pragma once

/* For io_context.on_input. It is a usage error if `path` is also an output. */
void record_input(void *user, const char *path);

/* For io_context.on_unread_input. */
void record_unread_input(void *user, const char *path);
