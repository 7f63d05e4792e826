/* Assigns consecutive IDs to distinct strings. */
#pragma once
#include "core/memory.h"

#include <stdint.h>

constexpr uint32_t NAME_NOT_FOUND = UINT32_MAX;

/* Zero-initialize it. */
typedef struct name_table {
    void *tree;
    dynamic_array entries;
} name_table;

/* Returns the ID of `name`, which it copies if it is new, or NAME_NOT_FOUND if allocation fails. */
uint32_t intern_name(name_table *table, const char *name);
uint32_t find_name(const name_table *table, const char *name);
char *get_name(const name_table *table, uint32_t id);
void free_name_table(name_table *table);
