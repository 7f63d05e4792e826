#include "container/source_code.h"

#include "core/status.h"
#include "io/bytes.h"
#include "io/path.h"

#include <ctype.h>
#include <string.h>

void make_identifier(const char *path, char identifier[IDENTIFIER_SIZE]) {
    const char *name = get_base_name(path), *end = strrchr(name, '.');
    size_t length = (size_t)snprintf(identifier, IDENTIFIER_SIZE, "bake_");
    for (; *name && name != end && length + 1 < IDENTIFIER_SIZE; name++)
        if (isalnum((unsigned char)*name))
            identifier[length++] = *name;
        else if (identifier[length - 1] != '_') /* GLSL reserves names with two in a row. */
            identifier[length++] = '_';
    identifier[length - (identifier[length - 1] == '_')] = '\0';
}

bake_status write_metadata_comment(FILE *file, const cJSON *metadata, bake_error *error) {
    char *json = cJSON_PrintUnformatted(metadata);
    if (!json) return set_memory_error(error);
    fprintf(file, "// %s\n", json);
    cJSON_free(json);
    return BAKE_OK;
}

bake_bytes locate_metadata_comment(bake_bytes source) {
    return skip_bytes(source, strlen("// "));
}
