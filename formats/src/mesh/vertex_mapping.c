#include "mesh/vertex_mapping.h"

#include "core/status.h"
#include "io/bytes.h"

#include <float.h>
#include <stdlib.h>
#include <string.h>

typedef struct point3 {
    double x, y, z;
} point3;

static point3 subtract_points(bake_vec3 a, bake_vec3 b) {
    return (point3){(double)a.x - b.x, (double)a.y - b.y, (double)a.z - b.z};
}

static double compute_dot(point3 a, point3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

/* A point within rounding error of an edge takes its weights from that edge alone, so that the triangles on both sides
 * compute the same position. */
static void compute_barycentrics(const bake_vec3 corners[3], bake_vec3 point, double max_tolerance, double weights[3]) {
    const double tolerance =
        fmin(max_tolerance,
             4 * FLT_EPSILON *
                 bake_largest(bake_max(bake_abs(corners[0]), bake_max(bake_abs(corners[1]), bake_abs(corners[2])))));
    double min_distance = INFINITY;
    for (int i = 0; i < 3; i++) {
        const point3 edge = subtract_points(corners[(i + 1) % 3], corners[i]),
                     offset = subtract_points(point, corners[i]);
        const double t = fmin(fmax(compute_dot(offset, edge) / compute_dot(edge, edge), 0), 1);
        const point3 residual = {offset.x - t * edge.x, offset.y - t * edge.y, offset.z - t * edge.z};
        const double distance = sqrt(compute_dot(residual, residual));
        if (i > 0 && !(distance < min_distance)) continue;
        min_distance = distance;
        weights[i] = 1 - t;
        weights[(i + 1) % 3] = t;
        weights[(i + 2) % 3] = 0;
    }
    const point3 u = subtract_points(corners[1], corners[0]), v = subtract_points(corners[2], corners[0]),
                 p = subtract_points(point, corners[0]);
    const double uu = compute_dot(u, u), uv = compute_dot(u, v), vv = compute_dot(v, v),
                 determinant = uu * vv - uv * uv;
    if (!(min_distance > tolerance && determinant > 0)) return;
    weights[1] = (vv * compute_dot(p, u) - uv * compute_dot(p, v)) / determinant;
    weights[2] = (uu * compute_dot(p, v) - uv * compute_dot(p, u)) / determinant;
    weights[0] = 1 - weights[1] - weights[2];
}

static float compute_min_altitude(const bake_surface *surface, size_t triangle) {
    const uint32_t *corners = surface->indices + 3 * triangle;
    const bake_vec3 a = bake_sub(surface->positions[corners[1]], surface->positions[corners[0]]),
                    b = bake_sub(surface->positions[corners[2]], surface->positions[corners[0]]);
    return bake_length(bake_cross(a, b)) /
           bake_maxf(bake_length(bake_sub(a, b)), bake_maxf(bake_length(a), bake_length(b)));
}

/* Sources without weight become the first one, so that equal vertices have equal sources. */
static void sort_sources(mapped_vertex *vertex) {
    for (int pass = 0; pass < 3; pass++) {
        const int i = pass % 2;
        const double weight = vertex->weights[i];
        const uint32_t source = vertex->sources[i];
        if (weight > vertex->weights[i + 1] || (weight == vertex->weights[i + 1] && source < vertex->sources[i + 1]))
            continue;
        vertex->weights[i] = vertex->weights[i + 1];
        vertex->sources[i] = vertex->sources[i + 1];
        vertex->weights[i + 1] = weight;
        vertex->sources[i + 1] = source;
    }
    for (int i = 1; i < 3; i++)
        if (vertex->weights[i] == 0) vertex->sources[i] = vertex->sources[0];
}

static void compare_normal(vertex_mapping *mapping, const bake_mat3 *normal_matrix, const mapped_vertex *vertex) {
    if (mapping->has_new_normals || vertex->weights[1] != 0) return;
    const bake_vec3 normal = bake_normalize(bake_apply(normal_matrix, mapping->posed->normals[vertex->sources[0]]));
    mapping->has_new_normals =
        !(bake_dot(normal, mapping->surface->normals[mapping->part->first_vertex + vertex->row]) > 0.999999F);
}

/* The search is bounded, because a duplicate vertex does no harm. */
static bool intern_vertex(vertex_mapping *mapping, uint32_t *newest, mapped_vertex *vertex, uint32_t *out) {
    constexpr int MAX_SEARCH_LENGTH = 64;
    const mapped_vertex *vertices = mapping->vertices.items;
    for (uint32_t link = *newest, length = 0; link && length < MAX_SEARCH_LENGTH;
         link = vertices[link - 1].previous, length++) {
        *out = link - 1;
        if (memcmp(vertices[*out].sources, vertex->sources, sizeof vertex->sources) == 0) return true;
    }
    vertex->previous = *newest;
    *out = (uint32_t)mapping->vertices.count;
    *newest = *out + 1;
    return append_item(&mapping->vertices, vertex, sizeof *vertex);
}

static bake_status map_triangles(vertex_mapping *mapping, uint32_t *newest_vertices, bake_error *error) {
    const bake_part *part = mapping->part;
    const uint32_t *triangles = mapping->source_triangles;
    const bake_mat3 normal_matrix = get_normal_matrix(&mapping->transform);
    const bool is_reversed = is_mirrored(&mapping->transform) != mapping->posed->is_mirrored;
    for (size_t i = 0; i < part->triangle_count; i++) {
        if (triangles[i] >= mapping->primitive->triangle_count)
            return set_corrupt_error(error, "a triangle index is out of range");
        const uint32_t *sources = mapping->primitive->indices + (size_t)3 * triangles[i];
        const bool is_subdivided = (i > 0 && triangles[i - 1] == triangles[i]) ||
                                   (i + 1 < part->triangle_count && triangles[i + 1] == triangles[i]);
        const double max_tolerance =
            is_subdivided ? compute_min_altitude(mapping->surface, part->first_triangle + i) / 2 : 0;
        bake_vec3 corners[3];
        for (int k = 0; k < 3 && is_subdivided; k++)
            corners[k] = transform_point(&mapping->transform, mapping->posed->positions[sources[k]]);
        for (size_t k = 0; k < 3; k++) {
            const uint32_t index = mapping->surface->indices[3 * (part->first_triangle + i) + k];
            mapped_vertex vertex = {.row = index - part->first_vertex,
                                    .triangle = triangles[i],
                                    .sources = {sources[0], sources[1], sources[2]}};
            if (is_subdivided)
                compute_barycentrics(corners, mapping->surface->positions[index], max_tolerance, vertex.weights);
            else
                vertex.weights[is_reversed != mapping->is_flipped ? (3 - k) % 3 : k] = 1;
            sort_sources(&vertex);
            compare_normal(mapping, &normal_matrix, &vertex);
            if (!intern_vertex(mapping, &newest_vertices[vertex.row], &vertex,
                               &mapping->indices[3 * i + (is_reversed ? (3 - k) % 3 : k)]))
                return set_memory_error(error);
        }
    }
    return BAKE_OK;
}

/* Orders the vertices by row, which keeps the input's order and puts new vertices at the end. */
static bake_status sort_vertices(vertex_mapping *mapping, const uint32_t *newest_vertices, bake_error *error) {
    const mapped_vertex *vertices = mapping->vertices.items;
    mapped_vertex *sorted = allocate_array(mapping->vertices.count, sizeof *sorted);
    uint32_t *new_indices = allocate_array(mapping->vertices.count, sizeof *new_indices);
    const bool has_memory = sorted && new_indices;
    for (uint32_t row = 0, count = 0; has_memory && row < mapping->part->vertex_count; row++)
        for (uint32_t link = newest_vertices[row]; link; link = vertices[link - 1].previous) {
            new_indices[link - 1] = count;
            sorted[count++] = vertices[link - 1];
        }
    for (size_t i = 0; has_memory && i < (size_t)3 * mapping->part->triangle_count; i++)
        mapping->indices[i] = new_indices[mapping->indices[i]];
    free(mapping->vertices.items);
    free(new_indices);
    mapping->vertices = (dynamic_array){sorted, mapping->vertices.count, mapping->vertices.count};
    return has_memory ? BAKE_OK : set_memory_error(error);
}

bake_status map_vertices(vertex_mapping *mapping, bake_error *error) {
    uint32_t *newest_vertices = allocate_array(mapping->part->vertex_count, sizeof *newest_vertices);
    mapping->indices = allocate_array(mapping->part->triangle_count, 3 * sizeof(uint32_t));
    mapping->has_new_normals = !mapping->posed->normals || mapping->is_flipped;
    bake_status status =
        newest_vertices && mapping->indices ? map_triangles(mapping, newest_vertices, error) : set_memory_error(error);
    if (status == BAKE_OK) status = sort_vertices(mapping, newest_vertices, error);
    free(newest_vertices);
    return status;
}
