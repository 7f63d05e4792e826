/* Rewrites a scene's meshes with bisected triangles. With a maximum length, whether an edge is halved depends on its
 * two ends alone, so the triangles on both sides of it agree, even across seams and objects. */
#include "geometry/subdivide.h"

#include "core/memory.h"
#include "core/status.h"
#include "geometry/surface_vertex.h"

#include <stdlib.h>
#include <string.h>

typedef struct subdivision_state {
    const bisection *tree; /* Selects the edges to split; if nullptr, max_edge does. */
    float max_edge;
    dynamic_array vertices, indices, source_triangles;
    uint32_t source_triangle; /* The one that is being split. */
    size_t triangle_count;    /* Over all submeshes. */
} subdivision_state;

static surface_vertex compute_midpoint(const surface_vertex *a, const surface_vertex *b) {
    float ends[2][sizeof(surface_vertex) / sizeof(float)];
    memcpy(ends[0], a, sizeof *a);
    memcpy(ends[1], b, sizeof *b);
    for (size_t i = 0; i < sizeof(surface_vertex) / sizeof(float); i++) ends[0][i] = ends[0][i] / 2 + ends[1][i] / 2;
    surface_vertex result;
    memcpy(&result, ends[0], sizeof result);
    return result;
}

/* Returns the edge to split, or -1. */
static int select_edge(const subdivision_state *state, const uint32_t corners[3], const bisection_node *node) {
    if (node) return node->first_child ? (int)node->longest_edge : -1;
    const surface_vertex *vertices = state->vertices.items;
    float longest = 1;
    int edge = -1;
    for (int i = 0; i < 3; i++) {
        const bake_vec3 side = bake_sub(vertices[corners[i]].position, vertices[corners[(i + 1) % 3]].position);
        const float length = bake_length(bake_scale(side, 1 / state->max_edge));
        if (length > longest) edge = i;
        longest = bake_maxf(longest, length);
    }
    return edge;
}

static const bisection_node *get_node(const subdivision_state *state, size_t index) {
    return state->tree ? get_bisection_node(state->tree, index) : nullptr;
}

/* Each adjacent triangle adds its own midpoint; bakers weld the duplicates. */
static bool split_triangle(subdivision_state *state, const uint32_t corners[3], const bisection_node *node) {
    if ((!node && state->triangle_count > BAKE_MAX_SUBDIVIDED_TRIANGLES) ||
        !reserve_items(&state->vertices, 1, sizeof(surface_vertex)) ||
        !reserve_items(&state->indices, 3, sizeof *corners) ||
        !reserve_items(&state->source_triangles, 1, sizeof(uint32_t)))
        return false;
    surface_vertex *vertices = state->vertices.items;
    const int edge = select_edge(state, corners, node);
    if (edge < 0) {
        memcpy((uint32_t *)state->indices.items + state->indices.count, corners, 3 * sizeof *corners);
        state->indices.count += 3;
        ((uint32_t *)state->source_triangles.items)[state->source_triangles.count++] = state->source_triangle;
        state->triangle_count++;
        return true;
    }
    const uint32_t from = corners[edge], to = corners[(edge + 1) % 3], apex = corners[(edge + 2) % 3];
    const uint32_t added = (uint32_t)state->vertices.count++;
    vertices[added] = compute_midpoint(&vertices[from], &vertices[to]);
    const size_t first_child = node ? node->first_child : 0;
    return split_triangle(state, (uint32_t[]){from, added, apex}, get_node(state, first_child)) &&
           split_triangle(state, (uint32_t[]){added, to, apex}, get_node(state, first_child + 1));
}

/* Fills a zeroed mesh. */
static bool move_to_mesh(subdivision_state *state, const bake_part *submesh, bool has_alphas, bake_mesh *mesh) {
    const size_t count = state->vertices.count;
    mesh->positions = allocate_array(count, sizeof(bake_vec3));
    mesh->normals = allocate_array(count, sizeof(bake_vec3));
    if (submesh->uv_set_count > 0) mesh->uvs = allocate_array(count, sizeof(bake_uv));
    if (submesh->uv_set_count > 1) mesh->second_uvs = allocate_array(count, sizeof(bake_uv));
    if (submesh->has_colors) mesh->colors = allocate_array(count, sizeof(bake_vec3));
    if (has_alphas) mesh->alphas = allocate_array(count, sizeof(float));
    if ((has_alphas && !mesh->alphas) || !mesh->positions || !mesh->normals ||
        (submesh->uv_set_count > 0 && !mesh->uvs) || (submesh->uv_set_count > 1 && !mesh->second_uvs) ||
        (submesh->has_colors && !mesh->colors))
        return false;
    for (size_t i = 0; i < count; i++) {
        const surface_vertex *v = (const surface_vertex *)state->vertices.items + i;
        mesh->positions[i] = v->position;
        mesh->normals[i] = v->normal;
        if (mesh->uvs) mesh->uvs[i] = v->attributes.uvs[0];
        if (mesh->second_uvs) mesh->second_uvs[i] = v->attributes.uvs[1];
        if (mesh->colors) mesh->colors[i] = v->attributes.color;
        if (mesh->alphas) mesh->alphas[i] = v->attributes.alpha;
    }
    mesh->vertex_count = (uint32_t)count;
    mesh->triangle_count = (uint32_t)(state->indices.count / 3);
    mesh->indices = state->indices.items;
    mesh->source_triangles = state->source_triangles.items;
    state->indices = state->source_triangles = (dynamic_array){};
    return true;
}

static bool split_submesh(subdivision_state *state, const bake_surface *surface, const bake_part *submesh,
                          bake_scene *scene) {
    bake_instance *instance = &scene->instances[submesh->instance];
    const bake_mesh *source = &scene->meshes[instance->mesh];
    state->vertices.count = 0;
    if (!reserve_items(&state->vertices, submesh->vertex_count, sizeof(surface_vertex))) return false;
    for (uint32_t i = submesh->first_vertex; i < submesh->first_vertex + submesh->vertex_count; i++)
        ((surface_vertex *)state->vertices.items)[state->vertices.count++] =
            (surface_vertex){surface->positions[i], surface->normals[i], surface->paints[i]};
    for (size_t i = submesh->first_triangle; i < submesh->first_triangle + submesh->triangle_count; i++) {
        const uint32_t *c = surface->indices + 3 * i, first = submesh->first_vertex;
        const uint32_t triangle = surface->source_triangles[i];
        state->source_triangle = source->source_triangles ? source->source_triangles[triangle] : triangle;
        if (!split_triangle(state, (uint32_t[]){c[0] - first, c[1] - first, c[2] - first}, get_node(state, i)))
            return false;
    }

    bake_mesh *mesh = &scene->meshes[scene->mesh_count++];
    *mesh = (bake_mesh){.material = source->material};
    if (!move_to_mesh(state, submesh, source->alphas != nullptr, mesh)) return false;
    *instance = (bake_instance){
        .name = instance->name, .mesh = scene->mesh_count - 1, .axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    return true;
}

static bool is_affected(const subdivision_state *state, const bake_part *submesh) {
    for (uint32_t i = 0; state->tree && i < submesh->triangle_count; i++)
        if (get_node(state, submesh->first_triangle + i)->first_child) return true;
    return !state->tree;
}

static bool split_submeshes(subdivision_state *state, const bake_surface *surface, bake_scene *scene) {
    bake_mesh *meshes = realloc(scene->meshes, ((size_t)scene->mesh_count + surface->part_count) * sizeof *meshes);
    if (!meshes) return false;
    scene->meshes = meshes;
    bool succeeded = true;
    for (uint32_t i = 0; i < surface->part_count && succeeded; i++)
        if (is_affected(state, &surface->parts[i]))
            succeeded = split_submesh(state, surface, &surface->parts[i], scene);
    free(state->vertices.items);
    free(state->indices.items);
    free(state->source_triangles.items);
    return succeeded;
}

bake_status apply_bisection(const bake_surface *surface, const bisection *tree, bake_scene *scene, bake_error *error) {
    return split_submeshes(&(subdivision_state){.tree = tree}, surface, scene) ? BAKE_OK : set_memory_error(error);
}

/* A lower bound: no triangle with edges up to max_edge has more area than the equilateral one. */
static double estimate_min_triangle_count(const bake_surface *surface, float max_edge) {
    double count = 0;
    for (const uint32_t *c = surface->indices; c < surface->indices + (size_t)3 * surface->triangle_count; c += 3) {
        const bake_vec3 a = bake_scale(bake_sub(surface->positions[c[1]], surface->positions[c[0]]), 1 / max_edge);
        const bake_vec3 b = bake_scale(bake_sub(surface->positions[c[2]], surface->positions[c[0]]), 1 / max_edge);
        count += bake_length(bake_cross(a, b)) * 2 / sqrt(3) + bake_maxf(bake_length(a), bake_length(b));
    }
    return count;
}

static bake_status split_surface(const bake_surface *surface, float max_edge, bake_scene *scene, bake_error *error) {
    const bake_box box = bake_surface_bounds(surface);
    if (!(max_edge > 1e-6F * bake_largest(bake_max(bake_abs(box.low), bake_abs(box.high)))))
        return set_error(error, BAKE_ERROR_ARGUMENT,
                         "max_edge must exceed 1e-6 times the scene's largest coordinate, got %g", max_edge);
    subdivision_state state = {.max_edge = max_edge};
    if (!(estimate_min_triangle_count(surface, max_edge) <= BAKE_MAX_SUBDIVIDED_TRIANGLES))
        state.triangle_count = SIZE_MAX;
    const bool succeeded = split_submeshes(&state, surface, scene);
    if (state.triangle_count > BAKE_MAX_SUBDIVIDED_TRIANGLES)
        return set_error(error, BAKE_ERROR_ARGUMENT, "max_edge %g would create more than %u triangles", max_edge,
                         BAKE_MAX_SUBDIVIDED_TRIANGLES);
    return succeeded ? BAKE_OK : set_memory_error(error);
}

bake_status bake_scene_subdivide(bake_scene *scene, float max_edge, bake_error *error) {
    bake_surface surface;
    TRY(bake_surface_from_scene(scene, &surface, error));
    const bake_status status = split_surface(&surface, max_edge, scene, error);
    bake_surface_free(&surface);
    return status;
}
