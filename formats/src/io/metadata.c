#include "io/metadata.h"

#include "core/status.h"
#include "io/checksum.h"
#include "io/json.h"

#include <stdio.h>

cJSON *create_metadata(const char *kind, const cJSON *settings) {
    char generator[32];
    snprintf(generator, sizeof generator, "bake %s", bake_version());
    cJSON *metadata = cJSON_CreateObject();
    cJSON_AddStringToObject(metadata, "kind", kind);
    cJSON_AddNumberToObject(metadata, "version", FIRST_FORMAT_VERSION);
    cJSON_AddStringToObject(metadata, "generator", generator);
    cJSON_AddStringToObject(metadata, CHECKSUM_KEY, CHECKSUM_BLANK);
    cJSON *conventions = cJSON_AddObjectToObject(metadata, "conventions");
    cJSON_AddStringToObject(conventions, "space", "right-handed, +Y up");
    cJSON_AddStringToObject(conventions, "color", "linear Rec. 709");
    cJSON_AddItemToObject(metadata, "settings", settings ? cJSON_Duplicate(settings, true) : cJSON_CreateObject());
    return metadata;
}

cJSON *get_conventions(const cJSON *metadata) {
    return json_get(metadata, "conventions");
}

bake_status validate_metadata(const cJSON *metadata, bake_error *error) {
    size_t version;
    if (!json_read_count(json_get(metadata, "version"), &version) || !cJSON_IsString(json_get(metadata, "kind")))
        return set_error(error, BAKE_ERROR_DATA, "the file has no bake metadata, so another program wrote it");
    if (version > LATEST_FORMAT_VERSION)
        return set_error(error, BAKE_ERROR_DATA,
                         "a newer bake wrote this file (format version %zu); upgrade to read it", version);
    return BAKE_OK;
}
