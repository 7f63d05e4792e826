/* Runs Assimp through file callbacks, which is the only way to learn which files a scene is made of. */
#include "adapter/assimp_loader.h"

#include "core/status.h"
#include "io/asset_path.h"
#include "io/bytes.h"
#include "io/path.h"
#include "io/text_parser.h"

#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/postprocess.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *get_stream(const struct aiFile *file) {
    return (FILE *)file->UserData;
}

static size_t read_file(struct aiFile *file, char *buffer, size_t size, size_t count) {
    return fread(buffer, size, count, get_stream(file));
}

static size_t tell_file(struct aiFile *file) {
    return (size_t)ftell(get_stream(file));
}

static size_t measure_file(struct aiFile *file) {
    FILE *stream = get_stream(file);
    const long position = ftell(stream);
    fseek(stream, 0, SEEK_END);
    const size_t size = tell_file(file);
    fseek(stream, position, SEEK_SET);
    return size;
}

static enum aiReturn seek_file(struct aiFile *file, size_t offset, enum aiOrigin origin) {
    const int whence = origin == aiOrigin_SET ? SEEK_SET : origin == aiOrigin_CUR ? SEEK_CUR : SEEK_END;
    return fseek(get_stream(file), (long)offset, whence) == 0 ? aiReturn_SUCCESS : aiReturn_FAILURE;
}

typedef struct file_system {
    const gltf_document *document;
    bake_bytes scene_bytes;
} file_system;

static struct aiFile *open_file(struct aiFileIO *io, const char *requested_path, const char *) {
    const file_system *files = (const file_system *)io->UserData;
    FILE *stream = nullptr;
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s", requested_path);
    if (strcmp(path, files->document->path) == 0)
        stream = fmemopen(files->scene_bytes.data, files->scene_bytes.size, "rb");
    else if (resolve_asset_path(path))
        open_input(path, files->document->context, &stream, nullptr);
    else
        report_unread_input(files->document->context, path);
    if (!stream) return nullptr;
    struct aiFile *file = malloc(sizeof *file);
    if (file)
        *file = (struct aiFile){read_file, nullptr, tell_file, measure_file, seek_file, nullptr, (aiUserData)stream};
    else
        fclose(stream);
    return file;
}

static void close_file(struct aiFileIO *, struct aiFile *file) {
    fclose(get_stream(file));
    free(file);
}

/* Assimp reads a truncated STL file in part, and a text one with a byte order mark not at all. */
static bake_status prepare_stl(bake_bytes *bytes, bake_error *error) {
    uint32_t count;
    if (read_at(*bytes, 80, &count, sizeof count) && bytes->size == 84 + (uint64_t)50 * count) return BAKE_OK;
    TRY(open_line_reader(*bytes, &(line_reader){}, error));
    *bytes = skip_bom(*bytes);
    const bake_bytes tail = skip_bytes(*bytes, bytes->size < 400 ? 0 : bytes->size - 400);
    if (tail.data && (memmem(tail.data, tail.size, "endsolid", 8) || memmem(tail.data, tail.size, "end solid", 9)))
        return BAKE_OK;
    return set_error(error, BAKE_ERROR_DATA, "the file is truncated");
}

bake_status load_assimp_scene(const gltf_document *document, bake_bytes bytes, const struct aiScene **out,
                              bake_error *error) {
    *out = nullptr;
    if (get_path_file_type(document->path) == FILE_STL) TRY(prepare_stl(&bytes, error));
    file_system files = {document, bytes};
    struct aiFileIO io = {open_file, close_file, (aiUserData)&files};
    *out = aiImportFileEx(document->path, aiProcess_ValidateDataStructure, &io);
    if (*out) return BAKE_OK;
    set_error(error, BAKE_ERROR_DATA, "cannot read the scene: %s", aiGetErrorString());
    return BAKE_ERROR_DATA;
}

static const struct aiMetadataEntry *find_metadata(const struct aiScene *scene, const char *key) {
    for (unsigned i = 0; scene->mMetaData && i < scene->mMetaData->mNumProperties; i++)
        if (strcmp(scene->mMetaData->mKeys[i].data, key) == 0) return &scene->mMetaData->mValues[i];
    return nullptr;
}

static const char *get_metadata_string(const struct aiScene *scene, const char *key) {
    const struct aiMetadataEntry *entry = find_metadata(scene, key);
    return entry && entry->mType == AI_AISTRING ? ((const struct aiString *)entry->mData)->data : "";
}

bool was_read_by(const struct aiScene *scene, const char *importer) {
    return strstr(get_metadata_string(scene, "SourceAsset_Format"), importer) != nullptr;
}

bool is_blender_fbx(const struct aiScene *scene) {
    return was_read_by(scene, "FBX") && strstr(get_metadata_string(scene, "SourceAsset_Generator"), "Blender");
}

double get_blender_version(const struct aiScene *scene) {
    const char *generator = get_metadata_string(scene, "SourceAsset_Generator");
    return strncmp(generator, "Blender ", 8) == 0 ? strtod(generator + 8, nullptr) : 0;
}

double get_metadata_number(const struct aiScene *scene, const char *key, double fallback) {
    const struct aiMetadataEntry *entry = find_metadata(scene, key);
    if (entry && entry->mType == AI_INT32) return *(const int32_t *)entry->mData;
    if (entry && entry->mType == AI_FLOAT) return *(const float *)entry->mData;
    return entry && entry->mType == AI_DOUBLE ? *(const double *)entry->mData : fallback;
}

bool is_scene_path(const char *path) {
    const file_type type = get_path_file_type(path);
    if (type == FILE_GLTF || type == FILE_GLB || type == FILE_OBJ || type == FILE_PLY || type == FILE_STL) return true;
    const char *extension = strrchr(get_base_name(path), '.');
    return extension && aiIsExtensionSupported(extension);
}
