/* The parts of a document that an earlier bake added. */
#pragma once
#include "gltf/document.h"

#define OCCLUSION_ATTRIBUTE "_OCCLUSION"
#define BENT_NORMAL_ATTRIBUTE "_BENT_NORMAL"
#define CONSTANT_LIGHT_ATTRIBUTE "_CONSTANT_LIGHT"

/* Where COLOR_0 holds baked light: the attribute with the source's vertex colors, and the key in the primitive's
 * GLB_EXTENSION with the source's material. */
#define SOURCE_COLOR_ATTRIBUTE "_PAINT"
#define SOURCE_MATERIAL_KEY "source_material"

/* Deletes attribute `to`, and gives that name to attribute `from` if the primitive has it. */
void rename_attribute(const cJSON *primitive, const char *from, const char *to);

/* Replaces baked vertex colors and unlit materials with the source's, so that baked light does not count as albedo. */
void restore_source_colors(const gltf_document *document);

/* A bake appends its accessors. Finds how many come before those; call it before restore_source_colors. */
bake_status count_source_accessors(const gltf_document *document, uint32_t *out, bake_error *error);

/* Removes the references to all other baked data, and the accessors from `source_accessor_count` on, with their bytes.
 */
bake_status remove_baked_data(gltf_document *document, uint32_t source_accessor_count, bake_error *error);
