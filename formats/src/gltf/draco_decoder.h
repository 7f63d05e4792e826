/* The C interface of the Draco decoder. */
#pragma once

#include <bake/base.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct draco_mesh draco_mesh;

bake_status decode_draco_mesh(bake_bytes encoded, draco_mesh **out, uint32_t *vertex_count, uint32_t *triangle_count,
                              bake_error *error);
void free_draco_mesh(draco_mesh *mesh);

/* Writes three indices per triangle. */
void copy_draco_indices(const draco_mesh *mesh, uint32_t *indices);

/* Writes `width` raw component values per vertex. Returns false if the mesh has no such attribute. */
bool copy_draco_attribute(const draco_mesh *mesh, uint32_t unique_id, uint32_t width, float *values);

#ifdef __cplusplus
}
#endif
