#include "scene/meshes.h"

#include "core/status.h"
#include "gltf/pose.h"
#include "gltf/primitive.h"
#include "integrator/material.h"
#include "scene/materials.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void reverse_winding(const bake_mesh *mesh) {
    for (uint32_t *corners = mesh->indices; corners < mesh->indices + (size_t)3 * mesh->triangle_count; corners += 3) {
        const uint32_t second = corners[1];
        corners[1] = corners[2];
        corners[2] = second;
    }
}

static bake_status read_uvs(const gltf_primitive *primitive, const cJSON *weights, uint32_t set, bake_uv **out,
                            bake_error *error) {
    char name[32];
    snprintf(name, sizeof name, "TEXCOORD_%u", set);
    vertex_attribute uvs;
    const bake_status status = read_morphed_attribute(primitive, weights, name, 2, 2, &uvs, error);
    *out = (bake_uv *)uvs.values;
    return status;
}

/* Compacts RGBA to RGB in place. */
static bake_status split_alphas(float *rgba, bool uses_alpha, bake_mesh *mesh, bake_error *error) {
    bool is_translucent = false;
    for (size_t i = 0; uses_alpha && i < mesh->vertex_count; i++) is_translucent |= rgba[4 * i + 3] < 1;
    if (is_translucent) mesh->alphas = allocate_array(mesh->vertex_count, sizeof(float));
    if (is_translucent && !mesh->alphas) return set_memory_error(error);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        if (is_translucent) mesh->alphas[i] = rgba[4 * i + 3];
        memmove(rgba + 3 * i, rgba + 4 * i, 3 * sizeof(float));
    }
    return BAKE_OK;
}

static bake_status read_shading_attributes(const scene_import *import, const gltf_primitive *primitive,
                                           const cJSON *weights, const imported_material *material, bake_mesh *mesh,
                                           bake_error *error) {
    TRY(read_uvs(primitive, weights, material->uv_sets[0], &mesh->uvs, error));
    TRY(read_uvs(primitive, weights, material->uv_sets[1], &mesh->second_uvs, error));
    if (mesh->second_uvs && !mesh->uvs) mesh->uvs = allocate_array(mesh->vertex_count, sizeof(bake_uv));
    if (mesh->second_uvs && !mesh->uvs) return set_memory_error(error);
    vertex_attribute colors;
    bake_status status = read_morphed_attribute(primitive, weights, "COLOR_0", 3, 4, &colors, error);
    if (status == BAKE_OK && colors.width == 4) status = split_alphas(colors.values, material->uses_alpha, mesh, error);
    if (import->options->albedo < 0)
        mesh->colors = (bake_vec3 *)colors.values;
    else
        free(colors.values);
    return status;
}

static bake_status read_mesh(const scene_import *import, uint32_t node, gltf_primitive *primitive, bake_mesh *mesh,
                             bool *is_skinned, bake_error *error) {
    const scene_options *options = import->options;
    posed_geometry posed;
    const bake_status status = pose_primitive(primitive, &import->tree, node, &posed, error);
    *mesh = (bake_mesh){.vertex_count = primitive->vertex_count,
                        .triangle_count = primitive->triangle_count,
                        .positions = posed.positions,
                        .indices = primitive->indices};
    primitive->indices = nullptr;
    *is_skinned = posed.skin_axes != nullptr;
    free(posed.skin_axes);
    if (options->normals == NORMALS_SMOOTH)
        free(posed.normals);
    else
        mesh->normals = posed.normals;
    TRY(status);
    if (posed.is_mirrored != (options->normals == NORMALS_FLIP)) reverse_winding(mesh);
    for (uint32_t i = 0; options->normals == NORMALS_FLIP && mesh->normals && i < mesh->vertex_count; i++)
        mesh->normals[i] = bake_scale(mesh->normals[i], -1);
    const imported_material *material = request_material(import, get_material_slot(import, primitive->json));
    if (options->detail == DETAIL_GEOMETRY) return BAKE_OK;
    return read_shading_attributes(import, primitive,
                                   get_morph_weights(import->document, import->document->items[GLTF_NODES][node]),
                                   material, mesh, error);
}

bake_status import_mesh(const scene_import *import, uint32_t node, const cJSON *json, bake_mesh *out, bool *is_skinned,
                        bake_error *error) {
    gltf_primitive primitive;
    uint32_t material;
    *out = (bake_mesh){};
    *is_skinned = false;
    if (json_get(json, "material"))
        TRY(gltf_require_index(import->document, GLTF_MATERIALS, json_get(json, "material"), &material, error));
    bake_status status = open_primitive(import->document, json, &primitive, error);
    if (status == BAKE_OK && primitive.triangle_count > 0)
        status = read_mesh(import, node, &primitive, out, is_skinned, error);
    close_primitive(&primitive);
    return status;
}
