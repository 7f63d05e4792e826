#include "io/name_table.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

typedef struct name_entry {
    const char *name;
    uint32_t id;
    char storage[];
} name_entry;

static int compare_entries(const void *a, const void *b) {
    return strcmp(((const name_entry *)a)->name, ((const name_entry *)b)->name);
}

uint32_t find_name(const name_table *table, const char *name) {
    name_entry *const *found = tfind(&(name_entry){.name = name}, &table->tree, compare_entries);
    return found ? (*found)->id : NAME_NOT_FOUND;
}

uint32_t intern_name(name_table *table, const char *name) {
    const uint32_t id = find_name(table, name);
    if (id != NAME_NOT_FOUND || !reserve_items(&table->entries, 1, sizeof(name_entry *))) return id;
    name_entry *entry = malloc(sizeof *entry + strlen(name) + 1);
    if (!entry) return NAME_NOT_FOUND;
    entry->name = memcpy(entry->storage, name, strlen(name) + 1);
    entry->id = (uint32_t)table->entries.count;
    if (!tsearch(entry, &table->tree, compare_entries)) {
        free(entry);
        return NAME_NOT_FOUND;
    }
    ((name_entry **)table->entries.items)[table->entries.count++] = entry;
    return entry->id;
}

char *get_name(const name_table *table, uint32_t id) {
    return ((name_entry **)table->entries.items)[id]->storage;
}

void free_name_table(name_table *table) {
    tdestroy(table->tree, free);
    free(table->entries.items);
}
