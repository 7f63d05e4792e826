#include "mesh/mesh_reader.h"

#include "core/status.h"
#include "geometry/surface_vertex.h"
#include "geometry/transform.h"
#include "geometry/triangle.h"
#include "gltf/accessor.h"
#include "io/bytes.h"
#include "math/scalar.h"
#include "scene/import_options.h"
#include "scene/scene_file.h"
#include "scene/scene_import.h"

#include <stdlib.h>
#include <string.h>

static const cJSON *get_part_primitive(const scene_import *import, const bake_part *part) {
    return get_mesh_primitive(import, import->scene->instances[part->instance].mesh);
}

static int compare_parts(const void *a, const void *b) {
    return compare_u32(&((const bake_part *)a)->first_vertex, &((const bake_part *)b)->first_vertex);
}

/* In version 1 every primitive is baked, and their vertices follow each other. */
static bake_status list_parts(const scene_import *import, bake_surface *surface, bake_error *error) {
    const bake_scene *scene = import->scene;
    const bool is_version_1 =
        json_get_number(gltf_get_extension(import->document->json, GLB_EXTENSION), "version", 0) < 2;
    surface->parts = allocate_array(scene->instance_count, sizeof *surface->parts);
    if (!surface->parts) return set_memory_error(error);
    for (uint32_t i = 0; i < scene->instance_count; i++) {
        const bake_mesh *mesh = &scene->meshes[scene->instances[i].mesh];
        const cJSON *extension =
            gltf_get_extension(get_mesh_primitive(import, scene->instances[i].mesh), GLB_EXTENSION);
        size_t first = surface->vertex_count, count = mesh->vertex_count;
        if (!is_version_1 && !json_read_count(json_get(extension, "first_vertex"), &first)) continue;
        if (!is_version_1) json_read_count(json_get(extension, "vertex_count"), &count);
        /* The bound on the total rejects meshes that are instanced or have no data. */
        if (count == 0 || count > mesh->vertex_count || !mesh->normals ||
            surface->vertex_count + count > import->document->binary.size)
            return set_corrupt_error(error, "a primitive's vertex_count is invalid");
        bake_part *part = &surface->parts[surface->part_count++];
        *part = (bake_part){.name = strdup(scene->instances[i].name),
                            .instance = i,
                            .first_vertex = (uint32_t)first,
                            .vertex_count = (uint32_t)count,
                            .base_color = mesh->material.base_color,
                            .uv_set_count = (mesh->uvs != nullptr) + (uint32_t)(mesh->second_uvs != nullptr),
                            .has_colors = mesh->colors != nullptr};
        if (!part->name) return set_memory_error(error);
        surface->vertex_count += part->vertex_count;
        surface->triangle_count += mesh->triangle_count;
    }
    qsort(surface->parts, surface->part_count, sizeof *surface->parts, compare_parts);
    for (uint32_t i = 0, first = 0; i < surface->part_count; first += surface->parts[i++].vertex_count)
        if (surface->parts[i].first_vertex != first)
            return set_corrupt_error(error, "a primitive's first_vertex is invalid");
    return surface->part_count ? BAKE_OK : set_corrupt_error(error, "it has no baked mesh");
}

static bake_status read_vertices(const bake_instance *instance, const bake_mesh *mesh, const baked_primitive *primitive,
                                 const bake_surface *surface, bake_error *error) {
    const bake_mat3 normal_matrix = get_normal_matrix(instance);
    for (uint32_t i = 0; i < mesh->vertex_count; i++) {
        const uint32_t row = get_row(primitive, i), index = primitive->part->first_vertex + row;
        if (row == NO_ROW) continue;
        if (row >= primitive->part->vertex_count) return set_corrupt_error(error, "a row is out of range");
        surface->positions[index] = transform_point(instance, mesh->positions[i]);
        surface->normals[index] = bake_normalize(bake_apply(&normal_matrix, mesh->normals[i]));
        surface->paints[index] = get_vertex_paint(mesh, i);
        if (!bake_is_finite(surface->positions[index]))
            return set_corrupt_error(error, "a position is NaN or infinite");
    }
    return BAKE_OK;
}

static void append_triangles(const bake_instance *instance, const bake_mesh *mesh, const baked_primitive *primitive,
                             bake_part *part, bake_surface *surface) {
    const bool is_reversed = is_mirrored(instance);
    part->first_triangle = surface->triangle_count;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        uint32_t *corners = surface->indices + (size_t)3 * surface->triangle_count;
        bool has_rows = true;
        for (size_t k = 0; k < 3; k++) {
            const uint32_t row = get_row(primitive, mesh->indices[3 * i + (is_reversed ? (3 - k) % 3 : k)]);
            has_rows &= row != NO_ROW;
            corners[k] = part->first_vertex + row;
        }
        surface->triangle_count += has_rows && bake_length(compute_triangle_normal(surface->positions[corners[0]],
                                                                                   surface->positions[corners[1]],
                                                                                   surface->positions[corners[2]])) > 0;
    }
    part->triangle_count = surface->triangle_count - part->first_triangle;
}

static bake_status read_parts(const scene_import *import, bake_surface *surface, baked_primitive **primitives,
                              bake_error *error) {
    TRY(list_parts(import, surface, error));
    *primitives = allocate_array(surface->part_count, sizeof **primitives);
    surface->positions = allocate_array(surface->vertex_count, sizeof *surface->positions);
    surface->normals = allocate_array(surface->vertex_count, sizeof *surface->normals);
    surface->paints = allocate_array(surface->vertex_count, sizeof *surface->paints);
    surface->indices = allocate_array(surface->triangle_count, 3 * sizeof *surface->indices);
    if (!*primitives || !surface->positions || !surface->normals || !surface->paints || !surface->indices)
        return set_memory_error(error);
    surface->triangle_count = 0;
    for (uint32_t i = 0; i < surface->part_count; i++) {
        bake_part *part = &surface->parts[i];
        const bake_instance *instance = &import->scene->instances[part->instance];
        const bake_mesh *mesh = &import->scene->meshes[instance->mesh];
        baked_primitive *primitive = &(*primitives)[i];
        *primitive = (baked_primitive){(cJSON *)get_part_primitive(import, part), part, mesh->vertex_count, nullptr};
        const cJSON *rows = json_get(gltf_get_extension(primitive->json, GLB_EXTENSION), "rows");
        if (rows)
            TRY(load_packed_array(import->document, rows, row_layout, mesh->vertex_count, (void **)&primitive->rows,
                                  error));
        TRY(read_vertices(instance, mesh, primitive, surface, error));
        append_triangles(instance, mesh, primitive, part, surface);
    }
    return BAKE_OK;
}

bake_status read_baked_surface(gltf_document *document, bake_surface *out, baked_primitive **primitives,
                               bake_error *error) {
    scene_options options = default_scene_options;
    options.detail = DETAIL_ALBEDO;
    options.skips_textures = true;
    bake_scene scene = {};
    scene_import import = {.document = document, .options = &options, .scene = &scene};
    baked_primitive *entries = nullptr;
    bake_status status = import_scene(&import, error);
    if (status == BAKE_OK) status = read_parts(&import, out, &entries, error);
    if (primitives)
        *primitives = entries;
    else
        free_baked_primitives(entries, out->part_count);
    free_scene_import(&import);
    bake_scene_free(&scene);
    return status;
}

bake_status read_vertex_values(gltf_document *document, const baked_primitive *primitive, const cJSON *reference,
                               glb_layout layout, size_t element_count, void *values, bake_error *error) {
    const size_t width = element_count * layout.width;
    const bake_bytes source = get_packed_array(document, reference, layout);
    float *target = (float *)values + primitive->part->first_vertex * width;
    if (!source.data || source.size != primitive->vertex_count * width * sizeof(float))
        return set_corrupt_error(error, "a primitive's baked data is missing");
    for (size_t i = 0; i < primitive->vertex_count; i++)
        if (get_row(primitive, i) != NO_ROW)
            memcpy(target + get_row(primitive, i) * width, source.data + i * width * sizeof(float),
                   width * sizeof(float));
    return are_finite(target, primitive->part->vertex_count * width)
               ? BAKE_OK
               : set_corrupt_error(error, "an array has NaN or infinity");
}
