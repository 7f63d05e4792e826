/* Removes meshes from nodes, and keeps the document valid. */
#pragma once
#include "gltf/document.h"

/* Removes the node's mesh with its skin, morph weights and GPU instances. Animations of those weights move to the
 * `heir_count` nodes from `first_heir`. */
void detach_mesh(const gltf_document *document, uint32_t node, uint32_t first_heir, uint32_t heir_count);

/* Stops requiring GLTF_INSTANCING if no node has it. */
void drop_unused_instancing(const gltf_document *document);
