#include "scene/scene_file.h"

#include "adapter/assimp_adapter.h"
#include "adapter/document_builder.h"
#include "adapter/obj_adapter.h"
#include "adapter/ply_adapter.h"
#include "core/status.h"
#include "gltf/baked_data.h"
#include "gltf/root_transform.h"
#include "scene/extensions.h"
#include "scene/instances.h"
#include "scene/materials.h"

#include <stdlib.h>
#include <string.h>

/* Returns nullptr for glTF. */
static scene_adapter *select_adapter(const char *name, bake_bytes bytes) {
    const file_type type = get_path_file_type(name);
    if (type == FILE_GLTF || type == FILE_GLB || detect_file_type(bytes) == FILE_GLB) return nullptr;
    return type == FILE_OBJ ? convert_obj : type == FILE_PLY ? convert_ply : convert_with_assimp;
}

bake_status open_scene_document(const char *name, bake_bytes bytes, scene_import *import, bake_error *error) {
    static const affine z_up_axes = {{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}, {0, 0, 0}}};
    const scene_options *options = import->options;
    gltf_document *document = import->document;
    scene_adapter *adapter = select_adapter(name, bytes);
    document_builder builder = {.document = document,
                                .needs_materials = options->detail > DETAIL_GEOMETRY,
                                .declared_axes = identity_affine,
                                .declared_scale = 1};
    TRY(adapter ? build_document(adapter, bytes, &builder, error) : parse_document(bytes, document, error));
    TRY(check_extensions(document, options->detail, error));
    if (builder.has_unread_lights && options->detail >= DETAIL_EMISSION)
        report_warning(document->context, "%s: its lights are left out, because only glTF gives them units", name);
    import->file_node_count = document->counts[GLTF_NODES];
    affine offset = identity_affine;
    memcpy(offset.columns[3], builder.origin, sizeof builder.origin);
    const affine *axes = options->up == UP_FILE ? &builder.declared_axes
                         : options->up == UP_Z  ? &z_up_axes
                                                : &identity_affine;
    return add_root_transform(document, multiply_affines(axes, &offset),
                              options->scale > 0 ? options->scale : builder.declared_scale, error);
}

bake_status import_scene(scene_import *import, bake_error *error) {
    gltf_document *document = import->document;
    bake_scene *scene = import->scene;
    const uint32_t image_count = document->counts[GLTF_IMAGES], slot_count = document->counts[GLTF_MATERIALS] + 1;
    /* One bitmap for each image, and one that each material may derive. */
    scene->bitmaps = allocate_array((size_t)image_count + slot_count, sizeof *scene->bitmaps);
    import->textures =
        (texture_cache){document, allocate_array(image_count, sizeof(cached_image)), scene->bitmaps, import->options};
    import->materials = allocate_array(slot_count, sizeof *import->materials);
    if (!scene->bitmaps || !import->textures.images || !import->materials) return set_memory_error(error);
    scene->bitmap_count = image_count + slot_count;
    TRY(count_source_accessors(document, &import->source_accessor_count, error));
    restore_source_colors(document);
    TRY(build_node_tree(document, &import->tree, error));
    TRY(import_instances(import, error));
    return finish_materials(import, error);
}

void free_scene_import(scene_import *import) {
    free_node_tree(&import->tree);
    free_texture_cache(&import->textures);
    free(import->materials);
    free(import->roles);
    free(import->sources.items);
    free(import->primitives.items);
}

bake_status read_scene(const char *path, const scene_options *options, const io_context *context, bake_scene *out,
                       mesh_template *mesh, bake_error *error) {
    *out = (bake_scene){};
    if (mesh) *mesh = (mesh_template){};
    bake_bytes bytes;
    TRY(read_file_bytes(path, context, &bytes, error));
    gltf_document document = {.path = path, .context = context};
    scene_import import = {.document = &document, .options = options, .scene = out};
    bake_status status = open_scene_document(path, bytes, &import, error);
    if (status == BAKE_OK) status = import_scene(&import, error);
    if (status == BAKE_OK && mesh) status = create_mesh_template(&import, mesh, error);
    free_scene_import(&import);
    free_document(&document);
    free(bytes.data);
    if (status != BAKE_OK) bake_scene_free(out);
    if (status != BAKE_OK && mesh) free_mesh_template(mesh);
    return status;
}
