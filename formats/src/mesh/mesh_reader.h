/* Reads the surface of a per-vertex bake from its GLB, in any format version. */
#pragma once
#include "gltf/document.h"
#include "gltf/glb_layout.h"
#include "mesh/baked_primitive.h"

/* Each part's `instance` is its index in the scene that read_scene makes of the file. `primitives` is optional, and
 * gets one entry for each part; free them with free_baked_primitives even on failure. */
bake_status read_baked_surface(gltf_document *document, bake_surface *out, baked_primitive **primitives,
                               bake_error *error);

/* The inverse of add_vertex_values. */
bake_status read_vertex_values(gltf_document *document, const baked_primitive *primitive, const cJSON *reference,
                               glb_layout layout, size_t element_count, void *values, bake_error *error);
