/* Operations on lists of paths. A list owns its strings. */
#pragma once
#include "cli/state.h"

/* Appends a copy of `path` unless the list has an equal string. Returns whether it was appended. */
bool add_unique_path(path_list *list, const char *path);

/* Whether both paths lead to one existing file. */
bool is_same_file(const char *first_path, const char *second_path);

/* Whether any item satisfies is_same_file. */
bool contains_file(const path_list *list, const char *path);

void free_path_list(path_list *list);
