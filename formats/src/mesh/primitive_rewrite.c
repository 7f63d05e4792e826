#include "mesh/primitive_rewrite.h"

#include "core/status.h"
#include "geometry/triangle.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const mapped_vertex *get_vertices(const vertex_mapping *mapping) {
    return mapping->vertices.items;
}

/* Integer attributes are IDs, except for the quantized positions and UVs, and take the nearest value. */
static void interpolate_attribute(const vertex_mapping *mapping, const vertex_attribute *source, bool is_id,
                                  float *values) {
    for (const mapped_vertex *vertex = get_vertices(mapping); vertex < get_vertices(mapping) + mapping->vertices.count;
         vertex++)
        for (size_t c = 0; c < source->width; c++) {
            double sum = 0;
            for (int k = 0; k < 3; k++)
                sum += (is_id ? k == 0 : vertex->weights[k]) *
                       source->values[(size_t)vertex->sources[k] * source->width + c];
            *values++ = isfinite(sum) ? (float)sum : 0;
        }
}

/* The linear part of the transform from the vertex to world space. */
static bake_mat3 compute_vertex_axes(const vertex_mapping *mapping, const mapped_vertex *vertex) {
    if (!mapping->posed->skin_axes) return mapping->transform.axes;
    bake_mat3 sum = {};
    for (int k = 0; k < 3; k++) {
        const bake_mat3 *axes = &mapping->posed->skin_axes[vertex->sources[k]];
        const float weight = (float)vertex->weights[k];
        sum = (bake_mat3){bake_add_scaled(sum.x, axes->x, weight), bake_add_scaled(sum.y, axes->y, weight),
                          bake_add_scaled(sum.z, axes->z, weight)};
    }
    return sum;
}

/* Skinning with interpolated weights would bend a triangle. This moves new vertices so that, in the default pose, they
 * lie where they were baked. */
static void compensate_skinning(const vertex_mapping *mapping, const bake_vec3 *sources, bake_vec3 *positions) {
    for (size_t i = 0; i < mapping->vertices.count; i++) {
        const mapped_vertex *vertex = &get_vertices(mapping)[i];
        bake_vec3 residual = {};
        for (int k = 0; k < 3; k++)
            residual = bake_add_scaled(residual,
                                       bake_apply(&mapping->posed->skin_axes[vertex->sources[k]],
                                                  bake_sub(sources[vertex->sources[k]], positions[i])),
                                       (float)vertex->weights[k]);
        const bake_mat3 axes = compute_vertex_axes(mapping, vertex);
        const bake_vec3 solution = {bake_dot(residual, bake_cross(axes.y, axes.z)),
                                    bake_dot(residual, bake_cross(axes.z, axes.x)),
                                    bake_dot(residual, bake_cross(axes.x, axes.y))};
        const float determinant = bake_dot(axes.x, bake_cross(axes.y, axes.z));
        /* Opposite rotations blend to a singular matrix. */
        const bake_mat3 *nearest = &mapping->posed->skin_axes[vertex->sources[0]];
        if (fabsf(determinant) > 0.1F * fabsf(bake_dot(nearest->x, bake_cross(nearest->y, nearest->z))))
            positions[i] = bake_add_scaled(positions[i], solution, 1 / determinant);
    }
}

static void normalize_directions(float *values, size_t count, uint32_t width, bool is_flipped) {
    for (float *value = values; value < values + count * width; value += width) {
        const bake_vec3 direction = bake_normalize(bake_v3(value[0], value[1], value[2]));
        memcpy(value, bake_length(direction) > 0 ? &direction : &(bake_vec3){1, 0, 0}, sizeof direction);
        if (width == 4) value[3] = (value[3] < 0) != is_flipped ? -1 : 1;
    }
}

/* `source` is the primitive's attributes or one of its morph targets. */
static bake_status rewrite_attribute(glb_writer *writer, const vertex_mapping *mapping, const cJSON *source,
                                     const char *name, cJSON *out, bake_error *error) {
    const size_t count = mapping->vertices.count;
    const bool is_base = source == json_get(mapping->primitive->json, "attributes");
    vertex_attribute attribute;
    const bake_status status = read_attribute(mapping->primitive, source, name, &attribute, error);
    float *values =
        status == BAKE_OK
            ? glb_allocate_array(writer, out, name, (glb_layout){GLB_FLOAT, attribute.width, GLB_VERTEX_TARGET}, count)
            : nullptr;
    if (values) interpolate_attribute(mapping, &attribute, attribute.is_integer && name[0] == '_', values);
    if (values && is_base && attribute.width >= 3 && (strcmp(name, "NORMAL") == 0 || strcmp(name, "TANGENT") == 0))
        normalize_directions(values, count, attribute.width, mapping->is_flipped);
    const bool is_position = values && attribute.width == 3 && strcmp(name, "POSITION") == 0;
    if (is_position && is_base && mapping->posed->skin_axes)
        compensate_skinning(mapping, (const bake_vec3 *)attribute.values, (bake_vec3 *)values);
    if (is_position) glb_set_bounds(writer->last_accessor, (const bake_vec3 *)values, count);
    free(attribute.values);
    return status;
}

/* The inverse of the normal matrix is the transpose. Where that is singular, the triangle's normal gives the same
 * result. */
static bake_vec3 compute_local_normal(const vertex_mapping *mapping, const mapped_vertex *vertex) {
    const bake_vec3 world = mapping->surface->normals[mapping->part->first_vertex + vertex->row],
                    *positions = mapping->posed->positions;
    const bake_mat3 axes = get_normalized_axes(&(bake_instance){.axes = compute_vertex_axes(mapping, vertex)});
    const bake_vec3 local = bake_v3(bake_dot(axes.x, world), bake_dot(axes.y, world), bake_dot(axes.z, world));
    if (bake_length(local) > 1e-6F) return bake_normalize(local);
    const uint32_t *corners = mapping->primitive->indices + (size_t)3 * vertex->triangle;
    return bake_scale(compute_triangle_normal(positions[corners[0]], positions[corners[1]], positions[corners[2]]),
                      mapping->is_flipped ? -1 : 1);
}

typedef struct joint_influence {
    float joint, weight;
} joint_influence;

static int compare_influences(const void *a, const void *b) {
    const joint_influence *first = a, *second = b;
    return first->weight != second->weight ? (first->weight < second->weight ? 1 : -1)
                                           : (first->joint > second->joint) - (first->joint < second->joint);
}

constexpr size_t MAX_SKIN_SETS = 8;

/* Sums the weights by joint, and keeps as many of the largest as the sets hold. */
static void blend_influences(const skin_influences *sets, size_t set_count, const mapped_vertex *vertex,
                             joint_influence *out) {
    size_t count = 0;
    for (size_t i = 0; i < 12 * set_count; i++) {
        const size_t source = (size_t)4 * vertex->sources[i % 3] + i / 3 % 4;
        const float joint = sets[i / 12].joints.values[source],
                    weight = sets[i / 12].weights.values[source] * (float)vertex->weights[i % 3];
        if (!(weight > 0 && joint >= 0 && joint <= UINT16_MAX)) continue;
        size_t slot = 0;
        while (slot < count && out[slot].joint != joint) slot++;
        count += slot == count;
        out[slot] = (joint_influence){joint, out[slot].weight + weight};
    }
    qsort(out, count, sizeof *out, compare_influences);
    float sum = 0;
    for (size_t i = 0; i < 4 * set_count; i++) sum += out[i].weight;
    for (size_t i = 0; i < 4 * set_count; i++) out[i].weight = sum > 0 ? out[i].weight / sum : (float)(i == 0);
}

static void write_influences(glb_writer *writer, const vertex_mapping *mapping, const skin_influences *sets,
                             size_t set_count, cJSON *attributes) {
    uint16_t *joints[MAX_SKIN_SETS];
    float *weights[MAX_SKIN_SETS];
    for (size_t set = 0; set < set_count; set++) {
        char name[32];
        snprintf(name, sizeof name, "JOINTS_%zu", set);
        joints[set] = glb_allocate_array(writer, attributes, name, (glb_layout){GLB_USHORT, 4, GLB_VERTEX_TARGET},
                                         mapping->vertices.count);
        snprintf(name, sizeof name, "WEIGHTS_%zu", set);
        weights[set] = glb_allocate_array(writer, attributes, name, (glb_layout){GLB_FLOAT, 4, GLB_VERTEX_TARGET},
                                          mapping->vertices.count);
        if (!joints[set] || !weights[set]) return;
    }
    for (size_t i = 0; set_count > 0 && i < mapping->vertices.count; i++) {
        joint_influence blended[12 * MAX_SKIN_SETS] = {};
        blend_influences(sets, set_count, &get_vertices(mapping)[i], blended);
        for (size_t set = 0; set < set_count; set++)
            for (size_t k = 0; k < 4; k++) {
                joints[set][4 * i + k] = (uint16_t)blended[4 * set + k].joint;
                weights[set][4 * i + k] = blended[4 * set + k].weight;
            }
    }
}

static bake_status rewrite_skin(glb_writer *writer, const vertex_mapping *mapping, cJSON *attributes,
                                bake_error *error) {
    skin_influences sets[MAX_SKIN_SETS + 1] = {};
    uint32_t count = 0;
    bake_status status;
    while ((status = read_skin_influences(mapping->primitive, count, &sets[count], error)) == BAKE_OK &&
           sets[count].joints.values && count < MAX_SKIN_SETS)
        count++;
    if (status == BAKE_OK && sets[count].joints.values)
        status =
            set_error(error, BAKE_ERROR_DATA, "a primitive has more than %zu joints per vertex", 4 * MAX_SKIN_SETS);
    if (status == BAKE_OK) write_influences(writer, mapping, sets, count, attributes);
    for (uint32_t set = 0; set <= count; set++) free_skin_influences(&sets[set]);
    return status;
}

/* Normals are interpolated only where morph targets displace them; otherwise the bake's own are exact. */
static bool interpolates_normals(const vertex_mapping *mapping) {
    const cJSON *target = json_get_first(json_get(mapping->primitive->json, "targets"));
    while (target && !json_get(target, "NORMAL")) target = target->next;
    return target && !mapping->has_new_normals;
}

static bake_status rewrite_attributes(glb_writer *writer, const vertex_mapping *mapping, const cJSON *source,
                                      cJSON *out, bake_error *error) {
    const bool is_base = source == json_get(mapping->primitive->json, "attributes"),
               keeps_normals = interpolates_normals(mapping);
    for (const cJSON *attribute = cJSON_IsObject(source) ? source->child : nullptr; attribute;
         attribute = attribute->next) {
        const char *name = attribute->string;
        if (strncmp(name, "JOINTS_", 7) == 0 || strncmp(name, "WEIGHTS_", 8) == 0 ||
            (strcmp(name, "NORMAL") == 0 && !keeps_normals))
            continue;
        TRY(rewrite_attribute(writer, mapping, source, name, out, error));
    }
    /* A morph target that had only normals must not become empty. */
    if (keeps_normals || (!is_base && json_get_first(out))) return BAKE_OK;
    bake_vec3 *normals = glb_allocate_array(writer, out, "NORMAL", vector_attribute, mapping->vertices.count);
    for (size_t i = 0; is_base && normals && i < mapping->vertices.count; i++)
        normals[i] = compute_local_normal(mapping, &get_vertices(mapping)[i]);
    return BAKE_OK;
}

bake_status rewrite_primitive(glb_writer *writer, const vertex_mapping *mapping, cJSON *json, bake_error *error) {
    cJSON *attributes = cJSON_CreateObject(), *targets = json_get(json, "targets") ? cJSON_CreateArray() : nullptr;
    bake_status status = rewrite_attributes(writer, mapping, json_get(json, "attributes"), attributes, error);
    if (status == BAKE_OK) status = rewrite_skin(writer, mapping, attributes, error);
    for (const cJSON *target = json_get_first(json_get(json, "targets")); status == BAKE_OK && target;
         target = target->next)
        status = rewrite_attributes(writer, mapping, target, json_append_object(targets), error);
    json_set(json, "attributes", attributes);
    json_set(json, "targets", targets);
    json_set(json, "mode", nullptr);
    gltf_remove_extension(json, GLTF_DRACO);
    const size_t index_count = (size_t)3 * mapping->part->triangle_count;
    uint32_t *indices = glb_allocate_array(writer, json, "indices", index_layout, index_count);
    if (indices) memcpy(indices, mapping->indices, index_count * sizeof *indices);
    return status;
}
