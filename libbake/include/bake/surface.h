/* The vertices that a per-vertex bake belongs to. */
#pragma once
#include <bake/scene.h>

/* The submesh of one instance. */
typedef struct bake_part {
    char *name;
    uint32_t instance; /* In the scene. */
    uint32_t first_vertex, vertex_count, first_triangle, triangle_count;
    bake_vec3 base_color;
    uint32_t material;     /* Its material's number. */
    uint32_t uv_set_count; /* 0 to 2. */
    bool has_colors;
} bake_part;

/* Vertex attributes other than position and normal. Attributes that the submesh lacks are (0, 0), or opaque white. */
typedef struct bake_paint {
    bake_uv uvs[2];
    bake_vec3 color;
    float alpha;
} bake_paint;

typedef struct bake_surface {
    uint32_t vertex_count, triangle_count, part_count;
    bake_vec3 *positions, *normals; /* World space; normals have unit length. */
    uint32_t *indices;              /* Three per triangle, indexing all vertices; counter-clockwise from the front. */
    bake_paint *paints;
    bake_part *parts;
    /* source_triangles and twins are NULL when read from a file. */
    uint32_t *source_triangles; /* Each triangle's index in its mesh. */
    /* For each vertex, the first one with the same position and normal. They get equal values, which hides seams. */
    uint32_t *twins;
} bake_surface;

/* Transforms all instances except occluders to world space. Degenerate triangles and unused vertices are dropped, and
 * identical vertices within a submesh are welded; the rest keep their order. Missing normals are averaged over equal
 * positions and split at creases over 60 degrees. */
BAKE_API bake_status bake_surface_from_scene(const bake_scene *scene, bake_surface *out, bake_error *error);
BAKE_API void bake_surface_free(bake_surface *surface);
BAKE_API bake_box bake_surface_bounds(const bake_surface *surface);
