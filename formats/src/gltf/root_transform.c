#include "gltf/root_transform.h"

#include "core/status.h"
#include "gltf/node_tree.h"

#include <stdlib.h>

static cJSON *create_parent(const affine *transform) {
    cJSON *node = cJSON_CreateObject();
    json_set(node, "matrix", create_matrix_json(transform));
    json_ensure_array(node, "children");
    return node;
}

/* A node has only one parent, so roots that several scenes may share get one each. */
static void add_parents(const gltf_document *document, const node_tree *tree, const affine *transform,
                        uint32_t *parents) {
    gltf_appender nodes = create_appender(document->json, GLTF_NODES);
    cJSON *shared = nullptr, *reference;
    uint32_t shared_index = 0;
    for (uint32_t i = 0; i < document->counts[GLTF_NODES]; i++) {
        if (tree->nodes[i].parent != GLTF_NONE) continue;
        const bool is_shared = document->counts[GLTF_SCENES] <= 1 && tree->nodes[i].is_visible;
        cJSON *parent = is_shared && shared ? shared : create_parent(transform);
        parents[i] = parent == shared ? shared_index : append_to_list(&nodes, parent);
        cJSON_AddItemToArray(json_get(parent, "children"), cJSON_CreateNumber(i));
        if (is_shared) shared = parent;
        if (is_shared) shared_index = parents[i];
    }
    for (uint32_t i = 0; i < document->counts[GLTF_SCENES]; i++) {
        cJSON *roots = cJSON_CreateArray();
        bool has_shared = false;
        cJSON_ArrayForEach(reference, json_get(document->items[GLTF_SCENES][i], "nodes")) {
            const uint32_t root = gltf_get_index(document, GLTF_NODES, reference),
                           parent = root == GLTF_NONE ? 0 : parents[root];
            if (parent && !(has_shared && parent == shared_index))
                cJSON_AddItemToArray(roots, cJSON_CreateNumber(parent));
            has_shared |= parent == shared_index;
        }
        json_set(document->items[GLTF_SCENES][i], "nodes", roots);
        if (!json_get_first(roots)) json_set(document->items[GLTF_SCENES][i], "nodes", nullptr);
    }
}

bake_status add_root_transform(gltf_document *document, affine axes, double scale, bake_error *error) {
    bool is_identity = true;
    for (int i = 0; i < 12; i++) {
        axes.columns[i / 3][i % 3] *= scale;
        is_identity &= axes.columns[i / 3][i % 3] == identity_affine.columns[i / 3][i % 3];
    }
    if (is_identity) return BAKE_OK;
    /* Node transforms do not affect a light's range. */
    for (uint32_t i = 0; i < document->counts[GLTF_LIGHTS]; i++) {
        cJSON *range = json_get(document->items[GLTF_LIGHTS][i], "range");
        if (cJSON_IsNumber(range)) cJSON_SetNumberHelper(range, range->valuedouble * scale);
    }
    node_tree tree;
    uint32_t *parents = allocate_array(document->counts[GLTF_NODES], sizeof *parents);
    bake_status status = build_node_tree(document, &tree, error);
    if (status == BAKE_OK && parents) add_parents(document, &tree, &axes, parents);
    if (status == BAKE_OK) status = parents ? index_document(document, error) : set_memory_error(error);
    free_node_tree(&tree);
    free(parents);
    return status;
}
