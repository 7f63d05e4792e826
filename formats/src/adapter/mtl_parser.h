/* Reads Wavefront material libraries. */
#pragma once
#include "adapter/document_builder.h"
#include "core/memory.h"
#include "io/name_table.h"

/* Zero-initialize it. */
typedef struct material_library {
    name_table names;
    dynamic_array materials; /* Of uint32_t: the document's material for each name. */
} material_library;

/* Adds the materials in `text`, which it modifies, to the document and to `library`. `path` is the file's, relative to
 * the scene. */
bake_status parse_mtl(bake_bytes text, const char *path, document_builder *builder, material_library *library,
                      bake_error *error);

/* Returns GLTF_NONE if `name` is not defined. */
uint32_t find_material(const material_library *library, const char *name);
void free_material_library(material_library *library);
