/* Runs Assimp. */
#pragma once

#include "gltf/document.h"

#include <assimp/scene.h>

/* Imports the file at document->path, whose contents are `bytes`, and reports every other file that Assimp reads.
 * Release `*out` with aiReleaseImport. */
bake_status load_assimp_scene(const gltf_document *document, bake_bytes bytes, const struct aiScene **out,
                              bake_error *error);

/* Whether the name of the Assimp importer that read the scene contains `importer`. */
bool was_read_by(const struct aiScene *scene, const char *importer);
bool is_blender_fbx(const struct aiScene *scene);

/* Returns a number such as 2.79 for a Collada file, or 0 if Blender did not write it. */
double get_blender_version(const struct aiScene *scene);

/* Returns `fallback` if the scene's metadata has no such number. */
double get_metadata_number(const struct aiScene *scene, const char *key, double fallback);

/* Whether the extension is that of a scene format. */
bool is_scene_path(const char *path);
