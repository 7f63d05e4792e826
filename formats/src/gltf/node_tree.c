#include "gltf/node_tree.h"

#include "core/status.h"
#include "gltf/accessor.h"

#include <stdlib.h>

typedef struct tree_builder {
    const gltf_document *document;

    node_tree *tree;
    uint32_t visited_count;
    bool *is_visited;
    const cJSON **stack; /* The next child at each depth. A chain of nodes can be too long for recursion. */
} tree_builder;

static bake_status find_parents(const gltf_document *document, tree_node *nodes, bake_error *error) {
    for (uint32_t i = 0; i < document->counts[GLTF_NODES]; i++) nodes[i].parent = GLTF_NONE;
    for (uint32_t i = 0; i < document->counts[GLTF_NODES]; i++) {
        const cJSON *reference;
        cJSON_ArrayForEach(reference, json_get(document->items[GLTF_NODES][i], "children")) {
            uint32_t child;
            TRY(gltf_require_index(document, GLTF_NODES, reference, &child, error));
            if (nodes[child].parent != GLTF_NONE)
                return set_error(error, BAKE_ERROR_DATA, "node %u has two parents", child);
            nodes[child].parent = i;
        }
    }
    return BAKE_OK;
}

/* Returns the reference to the node's first child. */
static const cJSON *visit_node(tree_builder *builder, uint32_t index, bool is_in_scene) {
    const cJSON *json = builder->document->items[GLTF_NODES][index], *children = json_get(json, "children");
    tree_node *node = &builder->tree->nodes[index];
    const tree_node *parent = node->parent == GLTF_NONE ? nullptr : &builder->tree->nodes[node->parent];
    const affine local = read_node_transform(json);
    node->world = multiply_affines(parent ? &parent->world : &identity_affine, &local);
    node->is_visible = (node->is_visible || (parent ? parent->is_visible : is_in_scene)) &&
                       !cJSON_IsFalse(json_get(gltf_get_extension(json, "KHR_node_visibility"), "visible"));
    builder->is_visited[index] = true;
    builder->tree->order[builder->visited_count++] = index;
    return json_get_first(children);
}

static void visit_subtree(tree_builder *builder, uint32_t root, bool is_in_scene) {
    if (builder->is_visited[root] || builder->tree->nodes[root].parent != GLTF_NONE) return;
    builder->stack[0] = visit_node(builder, root, is_in_scene);
    for (size_t depth = 1; depth > 0;) {
        const cJSON *child = builder->stack[--depth];
        if (!child) continue;
        builder->stack[depth++] = child->next;
        builder->stack[depth++] =
            visit_node(builder, gltf_get_index(builder->document, GLTF_NODES, child), is_in_scene);
    }
}

static bake_status visit_all(tree_builder *builder, bake_error *error) {
    const gltf_document *document = builder->document;
    TRY(find_parents(document, builder->tree->nodes, error));
    const cJSON *scene = gltf_get_item(document, GLTF_SCENES, json_get(document->json, "scene")), *reference;
    if (!scene && document->counts[GLTF_SCENES] > 0) scene = document->items[GLTF_SCENES][0];
    cJSON_ArrayForEach(reference, json_get(scene, "nodes")) {
        uint32_t root;
        TRY(gltf_require_index(document, GLTF_NODES, reference, &root, error));
        /* Some exporters list a node whose parent is not in the scene. */
        if (!builder->is_visited[root]) builder->tree->nodes[root].is_visible = true;
        visit_subtree(builder, root, true);
    }
    /* Joints may lie outside the scene. Without any scene, every node counts. */
    for (uint32_t i = 0; i < document->counts[GLTF_NODES]; i++) visit_subtree(builder, i, !scene);
    return builder->visited_count == document->counts[GLTF_NODES]
               ? BAKE_OK
               : set_error(error, BAKE_ERROR_DATA, "its node hierarchy has a cycle");
}

bake_status build_node_tree(const gltf_document *document, node_tree *out, bake_error *error) {
    const size_t count = document->counts[GLTF_NODES];
    *out = (node_tree){allocate_array(count, sizeof(tree_node)), allocate_array(count, sizeof(uint32_t))};
    tree_builder builder = {document, out, 0, allocate_array(count, sizeof(bool)),
                            allocate_array(count + 1, sizeof(cJSON *))};
    const bake_status status = out->nodes && out->order && builder.is_visited && builder.stack
                                   ? visit_all(&builder, error)
                                   : set_memory_error(error);
    free(builder.is_visited);
    free(builder.stack);
    return status;
}

void free_node_tree(node_tree *tree) {
    free(tree->nodes);
    free(tree->order);
}

static bake_status read_instance_attribute(gltf_document *document, const cJSON *reference, uint32_t width,
                                           size_t offset, trs_transform *transforms, uint32_t count,
                                           bake_error *error) {
    if (!reference) return BAKE_OK;
    accessor_info info;
    TRY(open_accessor(document, reference, &info, error));
    if (info.width != width)
        return set_error(error, BAKE_ERROR_DATA, "the instance attribute %s must have %u components", reference->string,
                         width);
    float *values;
    const bake_status status = read_accessor_floats(document, &info, nullptr, count, &values, error);
    for (size_t i = 0; status == BAKE_OK && i < (size_t)count * width; i++)
        ((double *)((char *)&transforms[i / width] + offset))[i % width] = values[i];
    free(values);
    return status;
}

bake_status read_gpu_instances(gltf_document *document, const cJSON *node, trs_transform **out, uint32_t *count,
                               bake_error *error) {
    const cJSON *attributes =
        has_gpu_instances(node) ? json_get(gltf_get_extension(node, GLTF_INSTANCING), "attributes") : nullptr;
    accessor_info info = {.count = 1};
    *out = nullptr;
    if (attributes && attributes->child) TRY(open_accessor(document, attributes->child, &info, error));
    *count = info.count;
    *out = allocate_array(*count, sizeof **out);
    if (!*out) return set_memory_error(error);
    for (uint32_t i = 0; i < *count; i++) (*out)[i] = identity_trs;
    TRY(read_instance_attribute(document, json_get(attributes, "TRANSLATION"), 3, offsetof(trs_transform, translation),
                                *out, *count, error));
    TRY(read_instance_attribute(document, json_get(attributes, "ROTATION"), 4, offsetof(trs_transform, rotation), *out,
                                *count, error));
    return read_instance_attribute(document, json_get(attributes, "SCALE"), 3, offsetof(trs_transform, scale), *out,
                                   *count, error);
}
