/* Writes a per-vertex bake as a GLB: the mesh template's document, plus the bake. */
#pragma once
#include "gltf/document.h"
#include "gltf/glb_layout.h"
#include "gltf/glb_writer.h"
#include "mesh/baked_primitive.h"
#include "scene/mesh_template.h"

#include <stdio.h>

/* Members point to other members, so it cannot be moved. */
typedef struct mesh_writer {
    gltf_document document;
    glb_writer glb;
    const mesh_template *mesh;
    const bake_surface *surface;
    baked_primitive *primitives; /* For each part. */
} mesh_writer;

/* Takes ownership of `metadata`. Call close_mesh_writer even on failure. */
bake_status open_mesh_writer(const mesh_template *mesh, const bake_surface *surface, cJSON *metadata, mesh_writer *out,
                             bake_error *error);

/* Adds an accessor with `element_count` float elements for each of the primitive's vertices, and names it `key` in
 * `parent`. `values` has them for each of the surface's vertices, and must last until the writer is closed. */
void add_vertex_values(mesh_writer *writer, const baked_primitive *primitive, cJSON *parent, const char *key,
                       glb_layout layout, size_t element_count, const void *values);

/* Multiplies the vertex colors by `light`, which has one color for each of the surface's vertices, and switches to the
 * template's unlit materials. */
void add_baked_colors(mesh_writer *writer, const bake_vec3 *light);

/* Writes the file if `status` is BAKE_OK, frees the writer, and returns the first failure. */
bake_status close_mesh_writer(mesh_writer *writer, bake_status status, FILE *file, bake_error *error);
