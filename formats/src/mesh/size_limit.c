#include "mesh/size_limit.h"

#include "core/status.h"
#include "io/metadata.h"
#include "mesh/mesh_writer.h"

#include <string.h>

/* An allowance for the JSON that a bake adds. */
constexpr int JSON_BYTES_PER_PART = 1024;
constexpr int METADATA_BYTES = 4096;
constexpr int ATTRIBUTE_BYTES_PER_VERTEX = 4096; /* Enough for over a hundred morph targets. */

/* A loose bound that is far cheaper than measure_file: every corner is a vertex, and every instance copies the JSON. */
static bool is_clearly_within_limit(const mesh_template *mesh, const bake_scene *scene, baked_data_size size) {
    double total = METADATA_BYTES + (double)mesh->binary.size;
    for (uint32_t i = 0; i < scene->instance_count; i++) {
        const bake_mesh *source = &scene->meshes[scene->instances[i].mesh];
        total += JSON_BYTES_PER_PART + (double)mesh->json.size +
                 (3.0 * source->triangle_count + source->vertex_count) *
                     (double)(ATTRIBUTE_BYTES_PER_VERTEX + size.per_primitive_vertex + size.per_surface_vertex);
    }
    return total <= UINT32_MAX;
}

/* Lays out the file without the baked data, and writes nothing. */
static bake_status measure_file(const mesh_template *mesh, const bake_surface *surface, baked_data_size size,
                                size_t *total, bake_error *error) {
    mesh_writer writer;
    bake_status status = open_mesh_writer(mesh, surface, create_metadata("", nullptr), &writer, error);
    char *json = status == BAKE_OK ? cJSON_PrintUnformatted(writer.glb.json) : nullptr;
    if (json) {
        *total =
            METADATA_BYTES + strlen(json) + writer.glb.binary_size + surface->vertex_count * size.per_surface_vertex;
        for (uint32_t i = 0; i < surface->part_count; i++)
            *total += JSON_BYTES_PER_PART + writer.primitives[i].vertex_count * size.per_primitive_vertex;
    } else if (status == BAKE_OK) {
        status = set_memory_error(error);
    }
    cJSON_free(json);
    return close_mesh_writer(&writer, status, nullptr, error);
}

bake_status check_baked_mesh_size(const mesh_template *mesh, const bake_scene *scene, baked_data_size size,
                                  bake_error *error) {
    if (is_clearly_within_limit(mesh, scene, size)) return BAKE_OK;
    bake_surface surface;
    TRY(bake_surface_from_scene(scene, &surface, error));
    mesh_template copy = *mesh;
    size_t total = 0;
    bake_status status = record_source_triangles(&copy, scene, &surface, error);
    if (status == BAKE_OK) status = measure_file(&copy, &surface, size, &total, error);
    free(copy.source_triangles);
    bake_surface_free(&surface);
    if (status != BAKE_OK || total <= UINT32_MAX) return status;
    return set_error(error, BAKE_ERROR_DATA,
                     "the result would have about %.2f GB, and a GLB holds at most 4 GB (%u bytes); use fewer bands or "
                     "vertices, or bake fewer nodes at a time",
                     (double)total / 1e9, UINT32_MAX);
}
