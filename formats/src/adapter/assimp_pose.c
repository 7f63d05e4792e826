#include "adapter/assimp_pose.h"

#include "adapter/assimp_loader.h"
#include "core/status.h"
#include "geometry/transform.h"

#include <assimp/cimport.h>
#include <stdlib.h>
#include <string.h>

static affine convert_assimp_matrix(const struct aiMatrix4x4 *m) {
    return (affine){{{m->a1, m->b1, m->c1}, {m->a2, m->b2, m->c2}, {m->a3, m->b3, m->c3}, {m->a4, m->b4, m->c4}}};
}

affine get_node_transform(const struct aiNode *node) {
    return convert_assimp_matrix(&node->mTransformation);
}

/* Leaves out the root, which all nodes share. */
static struct aiMatrix4x4 compute_world_matrix(const struct aiNode *node) {
    struct aiMatrix4x4 world;
    aiIdentityMatrix4(&world);
    for (; node->mParent; node = node->mParent) {
        struct aiMatrix4x4 product = node->mTransformation;
        aiMultiplyMatrix4(&product, &world);
        world = product;
    }
    return world;
}

static const struct aiNode *find_node(const struct aiNode *node, const char *name) {
    const struct aiNode *found = strcmp(node->mName.data, name) == 0 ? node : nullptr;
    for (unsigned i = 0; !found && i < node->mNumChildren; i++) found = find_node(node->mChildren[i], name);
    return found;
}

typedef struct weighted_vertex {
    bake_vec3 position, normal;
    float weight;
} weighted_vertex;

static void add_bone(const struct aiBone *bone, const struct aiMatrix4x4 *matrix, const polygon_mesh *mesh,
                     weighted_vertex *sums) {
    const affine converted = convert_assimp_matrix(matrix);
    const bake_instance transform = convert_to_instance(&converted);
    const bake_mat3 normal_matrix = get_normal_matrix(&transform);
    const bake_vec3 *positions = mesh->positions.items, *normals = mesh->normals.items;
    for (unsigned i = 0; i < bone->mNumWeights; i++) {
        const unsigned vertex = bone->mWeights[i].mVertexId;
        const float weight = bone->mWeights[i].mWeight;
        sums[vertex].position =
            bake_add_scaled(sums[vertex].position, transform_point(&transform, positions[vertex]), weight);
        if (normals)
            sums[vertex].normal = bake_add_scaled(sums[vertex].normal,
                                                  bake_normalize(bake_apply(&normal_matrix, normals[vertex])), weight);
        sums[vertex].weight += weight;
    }
}

bake_status apply_assimp_skin(const struct aiScene *scene, const struct aiNode *node, const struct aiMesh *source,
                              polygon_mesh *mesh, bake_error *error) {
    weighted_vertex *sums = allocate_array(source->mNumVertices, sizeof *sums);
    if (!sums) return set_memory_error(error);
    struct aiMatrix4x4 to_node = compute_world_matrix(node);
    aiMatrix4Inverse(&to_node);
    /* Since 2.80, Blender's bind shape matrix leads to the node's space, and not to world space. */
    if (get_blender_version(scene) >= 2.8) aiIdentityMatrix4(&to_node);
    for (unsigned i = 0; i < source->mNumBones; i++) {
        const struct aiNode *joint = find_node(scene->mRootNode, source->mBones[i]->mName.data);
        if (!joint) continue;
        struct aiMatrix4x4 matrix = to_node;
        const struct aiMatrix4x4 world = compute_world_matrix(joint);
        aiMultiplyMatrix4(&matrix, &world);
        aiMultiplyMatrix4(&matrix, &source->mBones[i]->mOffsetMatrix);
        add_bone(source->mBones[i], &matrix, mesh, sums);
    }
    for (unsigned i = 0; i < source->mNumVertices; i++) {
        if (!(sums[i].weight > 0)) continue;
        ((bake_vec3 *)mesh->positions.items)[i] = bake_scale(sums[i].position, 1 / sums[i].weight);
        if (mesh->normals.items) ((bake_vec3 *)mesh->normals.items)[i] = sums[i].normal;
    }
    free(sums);
    return BAKE_OK;
}
