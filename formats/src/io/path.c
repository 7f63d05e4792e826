#include "io/path.h"

#include <string.h>
#include <strings.h>

bool has_extension(const char *path, const char *extension) {
    const size_t length = strlen(path), extension_length = strlen(extension);
    return length >= extension_length && strcasecmp(path + length - extension_length, extension) == 0;
}

const char *get_base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}
