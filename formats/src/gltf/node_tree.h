/* The world transforms of a document's nodes. */
#pragma once
#include "gltf/affine.h"
#include "gltf/document.h"
#include "io/json.h"

#define GLTF_INSTANCING "EXT_mesh_gpu_instancing"

typedef struct tree_node {
    affine world;
    uint32_t parent; /* GLTF_NONE for a root. */
    bool is_visible; /* In the default scene, and not hidden by KHR_node_visibility. */
} tree_node;

typedef struct node_tree {
    tree_node *nodes; /* By node index. */
    uint32_t *order;  /* All nodes, depth first, starting with the default scene's. */
} node_tree;

/*  Call free_node_tree even on failure. */
bake_status build_node_tree(const gltf_document *document, node_tree *out, bake_error *error);
void free_node_tree(node_tree *tree);

/* Reads the local transforms of a node's GLTF_INSTANCING extension. A node without it has one, the identity. The caller
 * frees `*out` even on failure. */
bake_status read_gpu_instances(gltf_document *document, const cJSON *node, trs_transform **out, uint32_t *count,
                               bake_error *error);

/* A skin ignores its node's transform, and so the node's instances. */
static inline bool has_gpu_instances(const cJSON *node) {
    return gltf_get_extension(node, GLTF_INSTANCING) && !json_get(node, "skin");
}
