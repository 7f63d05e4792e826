/* The formats layer's operating-system calls. */
#pragma once
#include <bake/base.h>

#include <stdio.h>

bool file_exists(const char *path);

/* Returns 0 if the size is unknown. */
size_t get_file_size(FILE *file);

/* `name` points to the last component of `path`. Unless `path` exists, overwrites `name` with the directory entry that
 * matches it case-insensitively; of several, the first in byte order. */
void match_file_name_case(char *path, char *name);

/* Returns a symbol of a shared library on the program's run path, which stays loaded, or nullptr on failure. */
void *load_library_symbol(const char *library_name, const char *symbol, bake_error *error);
