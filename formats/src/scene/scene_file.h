/* The one reader behind every SCENE argument. */
#pragma once
#include "io/file.h"
#include "scene/import_options.h"
#include "scene/mesh_template.h"
#include "scene/scene_import.h"

/* Free the result with bake_scene_free. `mesh` is optional; free it with free_mesh_template. */
bake_status read_scene(const char *path, const scene_options *options, const io_context *context, bake_scene *out,
                       mesh_template *mesh, bake_error *error);

/* The steps of read_scene, for callers that need the document too. */

/* Parses or converts `bytes`, which it may modify and which must outlive the document and be followed by a NUL byte.
 * The adapter is chosen by the contents and by the extension of `name`. import->document has only its path and context
 * set. */
bake_status open_scene_document(const char *name, bake_bytes bytes, scene_import *import, bake_error *error);

/* Fills import->scene, which starts zeroed. Call free_scene_import even on failure. */
bake_status import_scene(scene_import *import, bake_error *error);

/* Frees neither the document nor the scene. */
void free_scene_import(scene_import *import);
