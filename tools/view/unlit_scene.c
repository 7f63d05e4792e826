#include "view/unlit_scene.h"

#include "cli/state.h"
#include "core/status.h"
#include "gltf/baked_data.h"
#include "io/file.h"
#include "scene/scene_file.h"
#include "scene/scene_import.h"

#include <stdlib.h>

bake_status read_unlit_scene(const char *path, bake_scene *out, bake_error *error) {
    *out = (bake_scene){};
    bake_bytes bytes;
    TRY(read_file_bytes(path, &cli.io, &bytes, error));
    scene_options options = default_scene_options;
    options.detail = DETAIL_ALBEDO;
    gltf_document document = {.path = path, .context = &cli.io};
    scene_import import = {.document = &document, .options = &options, .scene = out};
    bake_status status = open_scene_document(path, bytes, &import, error);
    /* Without bake's extension, the importer does not restore the source's colors. All accessors stay. */
    if (status == BAKE_OK) status = remove_baked_data(&document, document.counts[GLTF_ACCESSORS], error);
    if (status == BAKE_OK) status = import_scene(&import, error);
    free_scene_import(&import);
    free_document(&document);
    free(bytes.data);
    return status;
}
