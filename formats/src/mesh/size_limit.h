/* Checks the size of a per-vertex bake's GLB before it is baked. */
#pragma once
#include "scene/mesh_template.h"

/* What a bake adds to its mesh, in bytes. */
typedef struct baked_data_size {
    size_t per_primitive_vertex; /* Through add_vertex_values, which repeats a value for each vertex with that row. */
    size_t per_surface_vertex;
} baked_data_size;

/* Fails if the template, the geometry of `scene` and `size` exceed the limit of a GLB. */
bake_status check_baked_mesh_size(const mesh_template *mesh, const bake_scene *scene, baked_data_size size,
                                  bake_error *error);
