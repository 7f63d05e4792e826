/* Identifies files by their extension or their first bytes. */
#pragma once
#include <bake/base.h>

#define KTX2_MAGIC "\xabKTX 20\xbb\r\n\x1a\n"
#define KTX1_MAGIC "\xabKTX 11\xbb\r\n\x1a\n"
#define VF_MAGIC "VF_F"
#define SHARD_MAGIC "BAKEPART"

typedef enum file_type {
    FILE_UNKNOWN,
    FILE_KTX2,
    FILE_KTX1,
    FILE_DDS,
    FILE_VF,
    FILE_EXR,
    FILE_PNG,
    FILE_JPEG,
    FILE_WEBP,
    FILE_AVIF,
    FILE_HDR,
    FILE_C_HEADER,
    FILE_GLSL,
    FILE_JSON,
    FILE_GLB,
    FILE_GLTF,
    FILE_OBJ,
    FILE_PLY,
    FILE_STL,
    FILE_SHARD,
    FILE_TYPE_COUNT
} file_type;

/* From the contents. Any JSON object is FILE_JSON, and generated C or GLSL source is FILE_C_HEADER. */
file_type detect_file_type(bake_bytes bytes);

/* From the extension, in any letter case. */
file_type get_path_file_type(const char *path);

const char *get_file_type_name(file_type type);
const char *get_file_type_extension(file_type type); /* With the dot; nullptr if there is none. */

static inline bool is_png_or_jpeg(bake_bytes bytes) {
    const file_type type = detect_file_type(bytes);
    return type == FILE_PNG || type == FILE_JPEG;
}
