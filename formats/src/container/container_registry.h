/* Finds the container for a file type. */
#pragma once
#include "container/container.h"
#include "io/file_type.h"

/* Returns nullptr if `type` is not a texture container. */
const container *find_container(file_type type);

static inline const container *find_path_container(const char *path) {
    return find_container(get_path_file_type(path));
}

/* `kind` may be nullptr. */
static inline bool can_store_cubes(const container *kind) {
    return kind && kind->stores_cubes;
}
