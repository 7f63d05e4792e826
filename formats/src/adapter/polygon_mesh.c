#include "adapter/polygon_mesh.h"

#include <bake/color.h>

#include "adapter/material_builder.h"
#include "adapter/triangulate.h"
#include "core/status.h"

#include <stdlib.h>
#include <string.h>

typedef struct indexed_vertex {
    polygon_corner corner;
    uint32_t previous; /* 1 + the index of an earlier vertex with the same position, or 0. */
} indexed_vertex;

typedef struct primitive_state {
    polygon_mesh *mesh;
    dynamic_array vertices, indices; /* Of indexed_vertex and uint32_t. */
    dynamic_array points;            /* Of bake_vec3: the current polygon. */
    bool has_uvs, has_normals, has_colors;
} primitive_state;

static size_t get_polygon_start(const polygon_mesh *mesh, size_t polygon) {
    return polygon ? ((const size_t *)mesh->polygon_ends.items)[polygon - 1] : 0;
}

bool end_polygon(polygon_mesh *mesh) {
    const size_t start = get_polygon_start(mesh, mesh->polygon_ends.count);
    if (mesh->corners.count >= start + 3) return append_item(&mesh->polygon_ends, &mesh->corners.count, sizeof(size_t));
    mesh->corners.count = start;
    return true;
}

static bake_status check_index(const char *name, uint32_t index, size_t count, bool *is_used, bake_error *error) {
    if (is_used && index == GLTF_NONE) return BAKE_OK;
    if (is_used) *is_used = true;
    if (index < count) return BAKE_OK;
    set_error(error, BAKE_ERROR_DATA, "a face's %s index is out of range (the file has %zu); it may be truncated", name,
              count);
    return BAKE_ERROR_DATA;
}

/* Exporters write texture and normal indices even where they leave out those arrays. */
static bake_status check_corner(primitive_state *state, polygon_corner *corner, bake_error *error) {
    const polygon_mesh *mesh = state->mesh;
    if (mesh->uvs[0].count == 0) corner->uv = GLTF_NONE;
    if (mesh->normals.count == 0) corner->normal = GLTF_NONE;
    if (corner->color >= mesh->colors.count) corner->color = GLTF_NONE;
    state->has_colors |= corner->color != GLTF_NONE;
    TRY(check_index("vertex", corner->position, mesh->positions.count, nullptr, error));
    TRY(check_index("texture coordinate", corner->uv, mesh->uvs[0].count, &state->has_uvs, error));
    return check_index("normal", corner->normal, mesh->normals.count, &state->has_normals, error);
}

/* `state->vertices` must have room for one more. The search is bounded, because a duplicate vertex does no harm. */
static uint32_t intern_vertex(primitive_state *state, const polygon_corner *corner) {
    constexpr int MAX_SEARCH_LENGTH = 16;
    indexed_vertex *vertices = state->vertices.items;
    uint32_t *newest = &state->mesh->newest_vertices[corner->position];
    for (uint32_t link = *newest, length = 0; link && length < MAX_SEARCH_LENGTH;
         /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): links refer only to added vertices. */
         link = vertices[link - 1].previous,
                  length++)
        if (memcmp(&vertices[link - 1].corner, corner, sizeof *corner) == 0) return link - 1;
    vertices[state->vertices.count++] = (indexed_vertex){*corner, *newest};
    *newest = (uint32_t)state->vertices.count;
    return *newest - 1;
}

static bake_status add_vertices_in_order(primitive_state *state, const polygon_range *ranges, size_t range_count,
                                         bake_error *error) {
    const polygon_mesh *mesh = state->mesh;
    const polygon_corner *corners = mesh->corners.items, **uses = allocate_array(mesh->positions.count, sizeof *uses);
    const bool has_memory = uses && reserve_items(&state->vertices, mesh->positions.count, sizeof(indexed_vertex));
    for (const polygon_range *range = ranges; has_memory && range < ranges + range_count; range++)
        for (size_t i = get_polygon_start(mesh, range->first); i < get_polygon_start(mesh, range->first + range->count);
             i++)
            uses[corners[i].position] = &corners[i];
    for (size_t i = 0; has_memory && i < mesh->positions.count; i++)
        if (uses[i]) intern_vertex(state, uses[i]);
    free(uses);
    return has_memory ? BAKE_OK : set_memory_error(error);
}

static bake_status add_polygon(primitive_state *state, size_t polygon, bake_error *error) {
    const polygon_mesh *mesh = state->mesh;
    const polygon_corner *corners = (const polygon_corner *)mesh->corners.items + get_polygon_start(mesh, polygon);
    const size_t count = get_polygon_start(mesh, polygon + 1) - get_polygon_start(mesh, polygon),
                 index_count = 3 * (count - 2);
    if (!reserve_items(&state->points, count, sizeof(bake_vec3)) ||
        !reserve_items(&state->indices, index_count, sizeof(uint32_t)) ||
        !reserve_items(&state->vertices, index_count, sizeof(indexed_vertex)))
        return set_memory_error(error);
    bake_vec3 *points = state->points.items;
    uint32_t *indices = (uint32_t *)state->indices.items + state->indices.count;
    for (size_t i = 0; i < count; i++) points[i] = ((const bake_vec3 *)mesh->positions.items)[corners[i].position];
    TRY(triangulate_polygon(points, (uint32_t)count, indices, error));
    for (size_t i = 0; i < index_count; i++) indices[i] = intern_vertex(state, &corners[indices[i]]);
    state->indices.count += index_count;
    return BAKE_OK;
}

static bake_status index_polygons(primitive_state *state, const polygon_range *ranges, size_t range_count,
                                  bake_error *error) {
    polygon_mesh *mesh = state->mesh;
    if (!mesh->newest_vertices) mesh->newest_vertices = allocate_array(mesh->positions.count, sizeof(uint32_t));
    if (!mesh->newest_vertices) return set_memory_error(error);
    for (const polygon_range *range = ranges; range < ranges + range_count; range++)
        for (size_t i = get_polygon_start(mesh, range->first); i < get_polygon_start(mesh, range->first + range->count);
             i++)
            TRY(check_corner(state, (polygon_corner *)mesh->corners.items + i, error));
    if (mesh->keeps_vertex_order) TRY(add_vertices_in_order(state, ranges, range_count, error));
    for (const polygon_range *range = ranges; range < ranges + range_count; range++)
        for (size_t i = range->first; i < range->first + range->count; i++) TRY(add_polygon(state, i, error));
    return BAKE_OK;
}

/* `index_offset` locates the attribute's index in a polygon_corner. Corners without the attribute get `fallback`. */
static float *gather_attribute(const primitive_state *state, const dynamic_array *source, size_t width,
                               size_t index_offset, float fallback) {
    float *values = allocate_array(state->vertices.count, width * sizeof(float));
    for (size_t i = 0; values && i < state->vertices.count; i++) {
        uint32_t index;
        memcpy(&index, (const char *)&((const indexed_vertex *)state->vertices.items)[i].corner + index_offset,
               sizeof index);
        for (size_t c = 0; c < width; c++)
            values[i * width + c] = index == GLTF_NONE ? fallback : ((const float *)source->items)[index * width + c];
    }
    return values;
}

static void describe_primitive(document_builder *builder, primitive_state *state, uint32_t material, cJSON *primitive) {
    const polygon_mesh *mesh = state->mesh;
    const size_t count = state->vertices.count;
    if (material == GLTF_NONE) material = get_default_material(builder, state->has_colors);
    const bool needs_uvs = state->has_uvs || (material < builder->is_textured.count &&
                                              ((const bool *)builder->is_textured.items)[material]);
    cJSON *attributes = json_ensure_object(primitive, "attributes");
    add_accessor(builder, attributes, "POSITION", vector_attribute,
                 gather_attribute(state, &mesh->positions, 3, offsetof(polygon_corner, position), 0), count);
    if (state->has_normals)
        add_accessor(builder, attributes, "NORMAL", vector_attribute,
                     gather_attribute(state, &mesh->normals, 3, offsetof(polygon_corner, normal), 0), count);
    for (int set = 0; needs_uvs && set < (mesh->uvs[1].count ? 2 : 1); set++) {
        float *uvs = gather_attribute(state, &mesh->uvs[set], 2, offsetof(polygon_corner, uv), 0);
        for (size_t i = 0; uvs && i < count; i++) uvs[2 * i + 1] = 1 - uvs[2 * i + 1];
        add_accessor(builder, attributes, set ? "TEXCOORD_1" : "TEXCOORD_0", uv_attribute, uvs, count);
    }
    if (state->has_colors) {
        float *colors = gather_attribute(state, &mesh->colors, 3, offsetof(polygon_corner, color), 1);
        for (size_t i = 0; colors && i < 3 * count; i++) colors[i] = bake_srgb_to_linear(colors[i]);
        add_accessor(builder, attributes, "COLOR_0", vector_attribute, colors, count);
    }
    add_accessor(builder, primitive, "indices", index_layout, state->indices.items, state->indices.count);
    state->indices = (dynamic_array){};
    json_set_number(primitive, "material", material);
}

bake_status add_polygons(document_builder *builder, polygon_mesh *mesh, const polygon_range *ranges, size_t range_count,
                         uint32_t material, cJSON *primitives, bake_error *error) {
    primitive_state state = {.mesh = mesh};
    const bake_status status = index_polygons(&state, ranges, range_count, error);
    if (status == BAKE_OK && state.indices.count)
        describe_primitive(builder, &state, material, json_append_object(primitives));
    for (size_t i = 0; i < state.vertices.count; i++)
        mesh->newest_vertices[((const indexed_vertex *)state.vertices.items)[i].corner.position] = 0;
    free(state.vertices.items);
    free(state.indices.items);
    free(state.points.items);
    return status;
}

bake_status round_positions(document_builder *builder, polygon_mesh *mesh, bake_error *error) {
    constexpr double MIN_DISTANCE = 1024;
    constexpr double MIN_DISTANCE_RATIO = 4;
    const double (*exact)[3] = mesh->exact_positions.items;
    double *origin = builder->origin;
    for (int axis = 0; axis < 3; axis++) {
        double low = INFINITY, high = -INFINITY;
        for (size_t i = 0; i < mesh->exact_positions.count; i++) {
            low = exact[i][axis] < low ? exact[i][axis] : low;
            high = exact[i][axis] > high ? exact[i][axis] : high;
        }
        const float center = (float)round((low + high) / 2);
        if (isfinite(center) && fabsf(center) > fmax(MIN_DISTANCE, MIN_DISTANCE_RATIO * (high - low)))
            origin[axis] = center;
    }
    for (size_t i = 0; i < mesh->exact_positions.count; i++)
        if (!append_vec3(&mesh->positions,
                         (double[]){exact[i][0] - origin[0], exact[i][1] - origin[1], exact[i][2] - origin[2]}))
            return set_memory_error(error);
    return BAKE_OK;
}

void free_polygon_mesh(polygon_mesh *mesh) {
    void *const arrays[] = {mesh->positions.items, mesh->exact_positions.items, mesh->normals.items,
                            mesh->colors.items,    mesh->uvs[0].items,          mesh->uvs[1].items,
                            mesh->corners.items,   mesh->polygon_ends.items,    mesh->newest_vertices};
    for (size_t i = 0; i < sizeof arrays / sizeof *arrays; i++) free(arrays[i]);
    *mesh = (polygon_mesh){};
}
