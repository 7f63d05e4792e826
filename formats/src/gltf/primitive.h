/* Reads the triangles and vertex attributes of a mesh primitive, compressed or not. */
#pragma once
#include "gltf/document.h"
#include "gltf/draco_decoder.h"

#define GLTF_DRACO "KHR_draco_mesh_compression"

typedef struct gltf_primitive {
    gltf_document *document;
    const cJSON *json;
    uint32_t vertex_count, triangle_count; /* No triangles for points and lines. */
    uint32_t *indices; /* Three per triangle, each below vertex_count. Strips and fans are expanded. */
    /* Set if the primitive uses only a small part of its accessors: the element of each of its vertices. */
    uint32_t *vertex_ids;
    draco_mesh *draco;
} gltf_primitive;

/* Call close_primitive even on failure. */
bake_status open_primitive(gltf_document *document, const cJSON *json, gltf_primitive *out, bake_error *error);
void close_primitive(gltf_primitive *primitive);

typedef struct vertex_attribute {
    float *values; /* `width` per vertex; nullptr if the attribute is absent. The caller frees it even on failure. */
    uint32_t width;
    bool is_integer;
} vertex_attribute;

/* Reads attribute `name` of `attributes`, which is the primitive's own object or one of its morph targets. */
bake_status read_attribute(const gltf_primitive *primitive, const cJSON *attributes, const char *name,
                           vertex_attribute *out, bake_error *error);

bool has_triangle_mode(const cJSON *primitive);
