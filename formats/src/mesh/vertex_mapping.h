/* Finds where each vertex of a baked part lies on the input's primitive. */
#pragma once
#include <bake/surface.h>

#include "core/memory.h"
#include "gltf/pose.h"
#include "gltf/primitive.h"

/* A vertex of the output, as a weighted sum of the input's vertices. */
typedef struct mapped_vertex {
    uint32_t row;        /* Among the part's vertices. */
    uint32_t triangle;   /* The input triangle that it lies on. */
    uint32_t sources[3]; /* By descending weight. */
    double weights[3];
    uint32_t previous; /* 1 + the index of an earlier vertex with the same row, or 0. */
} mapped_vertex;

typedef struct vertex_mapping {
    /* Inputs. */
    const gltf_primitive *primitive;
    const posed_geometry *posed;
    bake_instance transform; /* From `posed` to world space. */
    bool is_flipped;         /* The import reversed the winding order. */
    const bake_surface *surface;
    const bake_part *part;
    const uint32_t *source_triangles; /* For each of the part's triangles. */
    /* Results. A row has several vertices where the input's differ in attributes that the bake does not read. */
    dynamic_array vertices; /* Of mapped_vertex. */
    uint32_t *indices;      /* Three per triangle of the part, with the winding order for the primitive's own space. */
    bool has_new_normals;   /* The bake's normals are not the input's. */
} vertex_mapping;

/* The caller frees vertices.items and `indices` even on failure. */
bake_status map_vertices(vertex_mapping *mapping, bake_error *error);
