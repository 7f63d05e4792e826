/* Polygons whose corners index each attribute separately, and their conversion to glTF primitives. */
#pragma once
#include "adapter/document_builder.h"
#include "core/memory.h"

/* Indices into a polygon_mesh's attributes. All but `position` may be GLTF_NONE. */
typedef struct polygon_corner {
    uint32_t position, uv, normal, color;
} polygon_corner;

/* Zero-initialize it. */
typedef struct polygon_mesh {
    dynamic_array positions, normals; /* Of bake_vec3. */
    dynamic_array exact_positions;    /* Of three doubles, which round_positions turns into `positions`. */
    dynamic_array colors;             /* Of bake_vec3, in sRGB. */
    dynamic_array
        uvs[2]; /* Of bake_uv, with the origin at the bottom left. The second set is empty or as long as the first. */
    dynamic_array corners;      /* Of polygon_corner. */
    dynamic_array polygon_ends; /* Of size_t: the index after each polygon's last corner. */
    bool keeps_vertex_order;    /* Otherwise vertices are in order of first use. Takes time in proportion to `positions`
                                   for each primitive. */
    uint32_t *newest_vertices;  /* Scratch memory of add_polygons, by position. */
} polygon_mesh;

typedef struct polygon_range {
    size_t first, count;
} polygon_range;

/* Makes a polygon of the corners since the last one. Fewer than three are discarded, because points and lines block no
 * light. Returns false if allocation fails. */
bool end_polygon(polygon_mesh *mesh);

/* Validates the indices of the polygons in `ranges`, and appends them to `primitives` as one primitive, unless there
 * are none. `material` is GLTF_NONE for the default. */
bake_status add_polygons(document_builder *builder, polygon_mesh *mesh, const polygon_range *ranges, size_t range_count,
                         uint32_t material, cJSON *primitives, bake_error *error);

/* Converts `exact_positions` to floats. Map coordinates would lose their precision, so a mesh that is far from the
 * origin is moved to it, and builder->origin is set. */
bake_status round_positions(document_builder *builder, polygon_mesh *mesh, bake_error *error);
void free_polygon_mesh(polygon_mesh *mesh);

static inline bool append_vec3(dynamic_array *array, const double *values) {
    const bake_vec3 vector = {(float)values[0], (float)values[1], (float)values[2]};
    return append_item(array, &vector, sizeof vector);
}

static inline bool append_uv(dynamic_array *array, const double *values) {
    const bake_uv uv = {(float)values[0], (float)values[1]};
    return append_item(array, &uv, sizeof uv);
}
