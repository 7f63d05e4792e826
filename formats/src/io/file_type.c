#include "io/file_type.h"

#include "io/bytes.h"
#include "io/path.h"

static const struct {
    const char *name, *extension, *magic;
    size_t magic_offset;
} file_types[FILE_TYPE_COUNT] = {
    [FILE_UNKNOWN] = {"unknown", nullptr, nullptr, 0},
    [FILE_KTX2] = {"KTX2", ".ktx2", KTX2_MAGIC, 0},
    [FILE_KTX1] = {"KTX1", ".ktx", KTX1_MAGIC, 0},
    [FILE_DDS] = {"DDS", ".dds", "DDS ", 0},
    [FILE_VF] = {"VF", ".vf", VF_MAGIC, 0},
    [FILE_EXR] = {"EXR", ".exr", "\x76\x2f\x31\x01", 0},
    [FILE_PNG] = {"PNG", ".png", "\x89PNG", 0},
    [FILE_JPEG] = {"JPEG", ".jpg", "\xff\xd8\xff", 0},
    [FILE_WEBP] = {"WebP", ".webp", "WEBPVP8", 8},
    [FILE_AVIF] = {"AVIF", ".avif", "ftypavi", 4},
    [FILE_HDR] = {"Radiance HDR", ".hdr", "#?", 0},
    [FILE_C_HEADER] = {"C header", ".h", "// {", 0},
    [FILE_GLSL] = {"GLSL", ".glsl", nullptr, 0},
    [FILE_JSON] = {"JSON", ".json", nullptr, 0},
    [FILE_GLB] = {"GLB", ".glb", "glTF", 0},
    [FILE_GLTF] = {"glTF", ".gltf", nullptr, 0},
    [FILE_OBJ] = {"OBJ", ".obj", nullptr, 0},
    [FILE_PLY] = {"PLY", ".ply", nullptr, 0},
    [FILE_STL] = {"STL", ".stl", nullptr, 0},
    [FILE_SHARD] = {"shard", nullptr, SHARD_MAGIC, 0},
};

file_type detect_file_type(bake_bytes bytes) {
    for (file_type type = 0; type < FILE_TYPE_COUNT; type++)
        if (file_types[type].magic &&
            starts_with(skip_bytes(bytes, file_types[type].magic_offset), file_types[type].magic))
            return type;
    return starts_with(skip_white_space(skip_bom(bytes)), "{") ? FILE_JSON : FILE_UNKNOWN;
}

file_type get_path_file_type(const char *path) {
    for (file_type type = 0; type < FILE_TYPE_COUNT; type++)
        if (file_types[type].extension && has_extension(path, file_types[type].extension)) return type;
    return FILE_UNKNOWN;
}

const char *get_file_type_name(file_type type) {
    return file_types[type].name;
}

const char *get_file_type_extension(file_type type) {
    return file_types[type].extension;
}
