/* Applies a node's morph weights and skin to a primitive, in the document's default pose. */
#pragma once
#include "geometry/transform.h"
#include "gltf/document.h"
#include "gltf/node_tree.h"
#include "gltf/primitive.h"

typedef struct posed_geometry {
    bake_vec3 *positions, *normals; /* `normals` is nullptr if the primitive has none. */
    /* For a skinned primitive, each vertex's skinning matrix; the positions and normals are then in world space, and
     * the node's transform does not apply. Otherwise nullptr. */
    bake_mat3 *skin_axes;
    bool is_mirrored; /* The skin reverses the winding order. */
} posed_geometry;

/* Returns the morph weights of a node or of its mesh, or nullptr. */
const cJSON *get_morph_weights(const gltf_document *document, const cJSON *node);

/* Reads an attribute that must have from min_width to max_width components, and adds the weighted morph targets. */
bake_status read_morphed_attribute(const gltf_primitive *primitive, const cJSON *weights, const char *name,
                                   uint32_t min_width, uint32_t max_width, vertex_attribute *out, bake_error *error);

/* The caller frees the arrays even on failure. */
bake_status pose_primitive(const gltf_primitive *primitive, const node_tree *tree, uint32_t node, posed_geometry *out,
                           bake_error *error);

typedef struct skin_influences {
    vertex_attribute joints, weights;
} skin_influences;

/* Reads JOINTS_set and WEIGHTS_set. Both have nullptr values if the set is absent. */
bake_status read_skin_influences(const gltf_primitive *primitive, uint32_t set, skin_influences *out,
                                 bake_error *error);
void free_skin_influences(skin_influences *influences);
