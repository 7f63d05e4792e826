#include "io/platform.h"

#include "core/status.h"

#include <dirent.h>
#include <dlfcn.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

bool file_exists(const char *path) {
    return access(path, F_OK) == 0;
}

size_t get_file_size(FILE *file) {
    struct stat info;
    return fstat(fileno(file), &info) == 0 ? (size_t)info.st_size : 0;
}

void match_file_name_case(char *path, char *name) {
    if (file_exists(path)) return;
    const char first = *name;
    *name = '\0';
    DIR *directory = opendir(name == path ? "." : path);
    *name = first;
    bool has_match = false;
    for (const struct dirent *entry; directory && (entry = readdir(directory));) {
        if (strcasecmp(entry->d_name, name) != 0 || (has_match && strcmp(entry->d_name, name) > 0)) continue;
        memcpy(name, entry->d_name, strlen(name) + 1);
        has_match = true;
    }
    if (directory) closedir(directory);
}

void *load_library_symbol(const char *library_name, const char *symbol, bake_error *error) {
    void *library = dlopen(library_name, RTLD_LAZY | RTLD_LOCAL);
    void *address = library ? dlsym(library, symbol) : nullptr;
    if (!address) set_error(error, BAKE_ERROR_INSTALLATION, "cannot load a module of bake: %s", dlerror());
    return address;
}
