#include "gltf/pose.h"

#include "core/status.h"
#include "gltf/accessor.h"
#include "math/scalar.h"

#include <stdio.h>
#include <stdlib.h>

const cJSON *get_morph_weights(const gltf_document *document, const cJSON *node) {
    const cJSON *weights = json_get(node, "weights");
    return weights ? weights : json_get(gltf_get_item(document, GLTF_MESHES, json_get(node, "mesh")), "weights");
}

bake_status read_morphed_attribute(const gltf_primitive *primitive, const cJSON *weights, const char *name,
                                   uint32_t min_width, uint32_t max_width, vertex_attribute *out, bake_error *error) {
    TRY(read_attribute(primitive, json_get(primitive->json, "attributes"), name, out, error));
    if (!out->values) return BAKE_OK;
    if (out->width < min_width || out->width > max_width)
        return set_error(error, BAKE_ERROR_DATA, "the attribute %s has %u components, expected %u", name, out->width,
                         max_width);
    const cJSON *targets = json_get(primitive->json, "targets"), *target = json_get_first(targets);
    for (const cJSON *weight = json_get_first(weights); weight && target;
         weight = weight->next, target = target->next) {
        if (weight->valuedouble == 0) continue;
        vertex_attribute delta;
        const bake_status status = read_attribute(primitive, target, name, &delta, error);
        for (size_t i = 0; status == BAKE_OK && delta.values && i < primitive->vertex_count; i++)
            for (size_t c = 0; c < min_u32(out->width, delta.width); c++)
                out->values[i * out->width + c] += (float)weight->valuedouble * delta.values[i * delta.width + c];
        free(delta.values);
        TRY(status);
    }
    return BAKE_OK;
}

bake_status read_skin_influences(const gltf_primitive *primitive, uint32_t set, skin_influences *out,
                                 bake_error *error) {
    char joints[32], weights[32];
    snprintf(joints, sizeof joints, "JOINTS_%u", set);
    snprintf(weights, sizeof weights, "WEIGHTS_%u", set);
    *out = (skin_influences){};
    TRY(read_morphed_attribute(primitive, nullptr, joints, 4, 4, &out->joints, error));
    TRY(read_morphed_attribute(primitive, nullptr, weights, 4, 4, &out->weights, error));
    if (!out->joints.values == !out->weights.values) return BAKE_OK;
    set_error(error, BAKE_ERROR_DATA, "a primitive has only one of %s and %s", joints, weights);
    return BAKE_ERROR_DATA;
}

void free_skin_influences(skin_influences *influences) {
    free(influences->joints.values);
    free(influences->weights.values);
}

typedef struct skinning {
    affine *joint_matrices; /* From the bind pose to world space. */
    uint32_t joint_count;
    affine *vertex_sums; /* The weighted sum of each vertex's joint matrices. */
    double *weight_sums;
} skinning;

static bake_status compute_joint_matrices(gltf_document *document, const node_tree *tree, const cJSON *skin,
                                          skinning *state, bake_error *error) {
    const cJSON *reference = json_get(skin, "inverseBindMatrices"), *joint;
    float *inverse_binds = nullptr;
    accessor_info info;
    if (reference) TRY(open_accessor(document, reference, &info, error));
    if (reference && info.width != 16)
        return set_error(error, BAKE_ERROR_DATA, "inverseBindMatrices must have the type MAT4");
    bake_status status =
        reference ? read_accessor_floats(document, &info, nullptr, state->joint_count, &inverse_binds, error) : BAKE_OK;
    size_t i = 0;
    cJSON_ArrayForEach(joint, json_get(skin, "joints")) {
        uint32_t node;
        if (status == BAKE_OK) status = gltf_require_index(document, GLTF_NODES, joint, &node, error);
        if (status != BAKE_OK) break;
        double matrix[16] = {[0] = 1, [5] = 1, [10] = 1};
        for (size_t k = 0; inverse_binds && k < 16; k++) matrix[k] = inverse_binds[16 * i + k];
        const affine inverse_bind = convert_matrix(matrix);
        state->joint_matrices[i++] = multiply_affines(&tree->nodes[node].world, &inverse_bind);
    }
    free(inverse_binds);
    return status;
}

static bake_status add_influences(const skin_influences *set, uint32_t vertex_count, const skinning *state,
                                  bake_error *error) {
    for (size_t i = 0; i < (size_t)4 * vertex_count; i++) {
        const float joint = set->joints.values[i], weight = set->weights.values[i];
        if (!(weight > 0)) continue;
        if (!(joint >= 0 && joint < (float)state->joint_count))
            return set_error(error, BAKE_ERROR_DATA,
                             "vertex %zu: joint index %g is out of range (the skin has %u joints)", i / 4, joint,
                             state->joint_count);
        for (int k = 0; k < 12; k++)
            state->vertex_sums[i / 4].columns[k / 3][k % 3] +=
                weight * state->joint_matrices[(size_t)joint].columns[k / 3][k % 3];
        state->weight_sums[i / 4] += weight;
    }
    return BAKE_OK;
}

static bake_status skin_vertices(const gltf_primitive *primitive, const skinning *state, posed_geometry *out,
                                 bake_error *error) {
    for (uint32_t set = 0, has_set = true; has_set; set++) {
        skin_influences influences;
        bake_status status = read_skin_influences(primitive, set, &influences, error);
        has_set = influences.joints.values != nullptr;
        if (status == BAKE_OK && has_set) status = add_influences(&influences, primitive->vertex_count, state, error);
        free_skin_influences(&influences);
        TRY(status);
    }
    uint32_t mirrored_count = 0;
    for (uint32_t i = 0; i < primitive->vertex_count; i++) {
        /* A vertex without weights follows the first joint. */
        affine matrix = state->weight_sums[i] > 0 ? state->vertex_sums[i] : state->joint_matrices[0];
        for (int k = 0; k < 12 && state->weight_sums[i] > 0; k++) matrix.columns[k / 3][k % 3] /= state->weight_sums[i];
        const bake_instance transform = convert_to_instance(&matrix);
        const bake_mat3 normal_matrix = get_normal_matrix(&transform);
        out->positions[i] = transform_point(&transform, out->positions[i]);
        if (out->normals) out->normals[i] = bake_normalize(bake_apply(&normal_matrix, out->normals[i]));
        out->skin_axes[i] = transform.axes;
        mirrored_count += is_mirrored(&transform);
    }
    out->is_mirrored = mirrored_count > primitive->vertex_count / 2;
    return BAKE_OK;
}

static bake_status apply_skin(const gltf_primitive *primitive, const node_tree *tree, const cJSON *skin,
                              posed_geometry *out, bake_error *error) {
    const uint32_t joint_count = (uint32_t)cJSON_GetArraySize(json_get(skin, "joints"));
    skinning state = {allocate_array(joint_count, sizeof(affine)), joint_count,
                      allocate_array(primitive->vertex_count, sizeof(affine)),
                      allocate_array(primitive->vertex_count, sizeof(double))};
    out->skin_axes = allocate_array(primitive->vertex_count, sizeof *out->skin_axes);
    bake_status status = state.joint_matrices && state.vertex_sums && state.weight_sums && out->skin_axes
                             ? compute_joint_matrices(primitive->document, tree, skin, &state, error)
                             : set_memory_error(error);
    if (status == BAKE_OK) status = skin_vertices(primitive, &state, out, error);
    free(state.joint_matrices);
    free(state.vertex_sums);
    free(state.weight_sums);
    return status;
}

bake_status pose_primitive(const gltf_primitive *primitive, const node_tree *tree, uint32_t node, posed_geometry *out,
                           bake_error *error) {
    const gltf_document *document = primitive->document;
    const cJSON *json = document->items[GLTF_NODES][node], *weights = get_morph_weights(document, json);
    vertex_attribute positions, normals = {};
    bake_status status = read_morphed_attribute(primitive, weights, "POSITION", 3, 3, &positions, error);
    if (status == BAKE_OK) status = read_morphed_attribute(primitive, weights, "NORMAL", 3, 3, &normals, error);
    *out = (posed_geometry){.positions = (bake_vec3 *)positions.values, .normals = (bake_vec3 *)normals.values};
    if (status != BAKE_OK || !out->positions || !json_get(json, "skin") ||
        !json_get(json_get(primitive->json, "attributes"), "JOINTS_0"))
        return status;
    uint32_t skin;
    TRY(gltf_require_index(document, GLTF_SKINS, json_get(json, "skin"), &skin, error));
    return apply_skin(primitive, tree, document->items[GLTF_SKINS][skin], out, error);
}
