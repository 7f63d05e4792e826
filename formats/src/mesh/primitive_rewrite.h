/* Replaces the vertices of a primitive, where a bake has added vertices or changed normals. */
#pragma once
#include "gltf/glb_writer.h"
#include "mesh/vertex_mapping.h"

/* Interpolates every attribute and morph target for the mapping's vertices, and makes `json`, which is the mapping's
 * primitive, refer to the results. */
bake_status rewrite_primitive(glb_writer *writer, const vertex_mapping *mapping, cJSON *json, bake_error *error);
