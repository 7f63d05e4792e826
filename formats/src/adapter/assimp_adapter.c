#include "adapter/assimp_adapter.h"

#include "adapter/assimp_loader.h"
#include "adapter/assimp_materials.h"
#include "adapter/assimp_pose.h"
#include "adapter/polygon_mesh.h"
#include "core/status.h"

#include <assimp/cimport.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct assimp_converter {
    const struct aiScene *scene;
    document_builder *builder;
    uint32_t *materials;
    name_table
        mesh_keys; /* The lists of Assimp meshes that nodes have. The ID of each is the index of its glTF mesh. */
} assimp_converter;

static bool copy_mesh(const struct aiMesh *source, polygon_mesh *mesh) {
    bool has_memory = true;
    for (unsigned i = 0; has_memory && i < source->mNumVertices; i++) {
        has_memory = append_item(&mesh->positions, &source->mVertices[i], sizeof(bake_vec3)) &&
                     (!source->mNormals || append_item(&mesh->normals, &source->mNormals[i], sizeof(bake_vec3))) &&
                     (!source->mColors[0] || append_item(&mesh->colors, &source->mColors[0][i], sizeof(bake_vec3)));
        for (int set = 0; set < 2 && source->mTextureCoords[set]; set++)
            has_memory &= append_item(&mesh->uvs[set], &source->mTextureCoords[set][i], sizeof(bake_uv));
    }
    for (unsigned i = 0; has_memory && i < source->mNumFaces; i++) {
        for (unsigned k = 0; k < source->mFaces[i].mNumIndices; k++) {
            const uint32_t index = source->mFaces[i].mIndices[k];
            has_memory &=
                append_item(&mesh->corners, &(polygon_corner){index, index, index, index}, sizeof(polygon_corner));
        }
        has_memory &= end_polygon(mesh);
    }
    return has_memory;
}

static_assert(sizeof(struct aiVector3D) == sizeof(bake_vec3), "Assimp must be built with single precision");

static bake_status convert_meshes(assimp_converter *converter, const struct aiNode *source, cJSON *node,
                                  bake_error *error) {
    char *key = allocate_array((size_t)source->mNumMeshes + 1, 9);
    for (size_t i = 0; key && i < source->mNumMeshes; i++) snprintf(key + 8 * i, 9, "%08x", source->mMeshes[i]);
    const uint32_t id = key ? intern_name(&converter->mesh_keys, key) : NAME_NOT_FOUND;
    free(key);
    if (id == NAME_NOT_FOUND) return set_memory_error(error);
    json_set_number(node, "mesh", id);
    if (id < converter->builder->lists[GLTF_MESHES].count) return BAKE_OK;
    cJSON *primitives = add_mesh(converter->builder, node);
    for (unsigned i = 0; i < source->mNumMeshes; i++) {
        const struct aiMesh *submesh = converter->scene->mMeshes[source->mMeshes[i]];
        polygon_mesh mesh = {.keeps_vertex_order = true};
        bake_status status = copy_mesh(submesh, &mesh) ? BAKE_OK : set_memory_error(error);
        /* FBX vertices are in the bind pose already. Collada's need the bind shape matrix, which Assimp folds into the
         * bones. */
        if (status == BAKE_OK && submesh->mNumBones && was_read_by(converter->scene, "Collada"))
            status = apply_assimp_skin(converter->scene, source, submesh, &mesh, error);
        if (status == BAKE_OK)
            status = add_polygons(converter->builder, &mesh, &(polygon_range){0, mesh.polygon_ends.count}, 1,
                                  converter->materials[submesh->mMaterialIndex], primitives, error);
        free_polygon_mesh(&mesh);
        TRY(status);
    }
    return BAKE_OK;
}

static bake_status convert_node(assimp_converter *converter, const struct aiNode *source, affine transform,
                                cJSON *parent, bake_error *error) {
    cJSON *node = add_node(converter->builder, parent, source->mName.data);
    json_set(node, "matrix", create_matrix_json(&transform));
    if (source->mNumMeshes) TRY(convert_meshes(converter, source, node, error));
    for (unsigned i = 0; i < source->mNumChildren; i++)
        TRY(convert_node(converter, source->mChildren[i], get_node_transform(source->mChildren[i]), node, error));
    return BAKE_OK;
}

/* FBX's unit is given in centimeters. */
static void read_fbx_space(const struct aiScene *scene, document_builder *builder) {
    static const char *const keys[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    affine axes = {};
    unsigned used_axes = 0;
    for (int row = 0; row < 3; row++) {
        const double axis = get_metadata_number(scene, keys[row][0], row);
        if (!(axis >= 0 && axis <= 2)) continue;
        axes.columns[(int)axis][row] = get_metadata_number(scene, keys[row][1], 1) < 0 ? -1 : 1;
        used_axes |= 1U << (int)axis;
    }
    if (used_axes == 7) builder->declared_axes = axes;
    const double unit = get_metadata_number(scene, "UnitScaleFactor", 1);
    builder->declared_scale = (unit > 0 && isfinite(unit) ? unit : 1) / 100;
}

/* Returns what remains of the root's transform. Assimp folds Collada's unit and axes into it, and from version 5.4 on
 * those of FBX. */
static affine extract_declared_space(const struct aiScene *scene, document_builder *builder) {
    affine root = get_node_transform(scene->mRootNode);
    const double scale = hypot(root.columns[0][0], hypot(root.columns[0][1], root.columns[0][2]));
    if (was_read_by(scene, "FBX")) {
        read_fbx_space(scene, builder);
    } else if (was_read_by(scene, "Collada") && scale > 0) {
        for (int i = 0; i < 9; i++) root.columns[i / 3][i % 3] /= scale;
        builder->declared_axes = root;
        builder->declared_scale = scale;
    } else {
        return root;
    }
    return identity_affine;
}

bake_status convert_with_assimp(bake_bytes bytes, document_builder *builder, bake_error *error) {
    assimp_converter converter = {.builder = builder};
    TRY(load_assimp_scene(builder->document, bytes, &converter.scene, error));
    const struct aiScene *scene = converter.scene;
    builder->has_unread_lights = scene->mNumLights > 0;
    converter.materials = allocate_array(scene->mNumMaterials, sizeof *converter.materials);
    bake_status status = converter.materials
                             ? convert_assimp_materials(scene, bytes, builder, converter.materials, error)
                             : set_memory_error(error);
    if (status == BAKE_OK)
        status = convert_node(&converter, scene->mRootNode, extract_declared_space(scene, builder), nullptr, error);
    free(converter.materials);
    free_name_table(&converter.mesh_keys);
    aiReleaseImport(scene);
    return status;
}
