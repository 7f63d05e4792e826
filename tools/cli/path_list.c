#include "cli/path_list.h"

#include "cli/messages.h"
#include "cli/platform.h"

#include <stdlib.h>
#include <string.h>

bool add_unique_path(path_list *list, const char *path) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], path) == 0) return false;
    list->items = require_allocation(realloc(list->items, (list->count + 1) * sizeof *list->items));
    list->items[list->count++] = require_allocation(strdup(path));
    return true;
}

bool is_same_file(const char *first_path, const char *second_path) {
    const file_status first = get_file_status(first_path), second = get_file_status(second_path);
    return first.exists && second.exists && first.device == second.device && first.inode == second.inode;
}

bool contains_file(const path_list *list, const char *path) {
    for (size_t i = 0; i < list->count; i++)
        if (is_same_file(list->items[i], path)) return true;
    return false;
}

void free_path_list(path_list *list) {
    for (size_t i = 0; i < list->count; i++) free(list->items[i]);
    free(list->items);
    *list = (path_list){};
}
