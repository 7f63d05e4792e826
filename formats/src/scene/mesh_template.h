/* What a per-vertex bake keeps of its input, so that it can be written out later without the input files. */
#pragma once
#include <bake/surface.h>

#include "scene/scene_import.h"
#include "scene/template_builder.h"

typedef struct mesh_template {
    /* A self-contained glTF document: the whole input if that is glTF, and otherwise only its materials. */
    bake_bytes json, binary;
    uint8_t has_geometry;
    uint8_t is_flipped; /* The import reversed the winding order. */
    uint32_t instance_count;
    template_instance *instances; /* For each of the scene's instances. */
    uint32_t *source_triangles;   /* For each triangle of the baked surface, its index in the input's primitive. */
} mesh_template;

/* Consumes import->document, which can afterward only be freed. */
bake_status create_mesh_template(scene_import *import, mesh_template *out, bake_error *error);

/* Sets `source_triangles`, once `surface` has been made from `scene`. */
bake_status record_source_triangles(mesh_template *mesh, const bake_scene *scene, const bake_surface *surface,
                                    bake_error *error);
void free_mesh_template(mesh_template *mesh);
