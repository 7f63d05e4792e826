/* The minimum offset is a bound on the rounding error of the point's own triangles. Where there is clearance, a larger
 * one also tolerates the rounding of adjacent objects, and of files with few digits. */
#include "raytrace/vertex_rays.h"

#include "core/memory.h"
#include "geometry/topology.h"
#include "geometry/twins.h"
#include "math/sampling.h"
#include "raytrace/ray_queries.h"

#include <float.h>

constexpr float ROUNDING_BOUND = 8 * FLT_EPSILON; /* Relative to the coordinates of a triangle. */
constexpr float MAX_OFFSET = 64 * FLT_EPSILON;
constexpr float MAX_EDGE_FRACTION = 2e-3F;
constexpr float MAX_CLEARANCE_FRACTION = 1.0F / 16;
constexpr float TANGENT_RATIO = 0.625F; /* Of the offset along the normal. */

ray_anchor make_ray_anchor(const ray_tracer *tracer, const bake_mat3 *corners, bake_vec3 position, bake_vec3 normal,
                           float instance_error, bool is_traced) {
    const bake_vec3 a = transform_to_tracer_space(tracer, corners->x),
                    b = transform_to_tracer_space(tracer, corners->y),
                    c = transform_to_tracer_space(tracer, corners->z);
    const float magnitude = bake_largest(bake_max(bake_abs(a), bake_max(bake_abs(b), bake_abs(c)))),
                world_error =
                    2 * FLT_EPSILON * get_tracer_scale(tracer) * bake_dot(bake_abs(normal), bake_abs(position)),
                shortest_edge = bake_minf(bake_length(bake_sub(a, b)),
                                          bake_minf(bake_length(bake_sub(b, c)), bake_length(bake_sub(c, a))));
    return (ray_anchor){.point = transform_to_tracer_space(tracer, position),
                        .normal = normal,
                        .min_offset = ROUNDING_BOUND * magnitude + instance_error + (is_traced ? 0 : world_error),
                        .max_offset = bake_minf(MAX_OFFSET, MAX_EDGE_FRACTION * shortest_edge)};
}

/* A point on a hard edge lies in the plane of the adjacent wall, and an offset along its normal would leave it in that
 * plane. So it is also offset toward its own triangles. A wall can also stand exactly on an interior point, which is
 * offset in an arbitrary tangent direction. */
static ray offset_anchor(const ray_anchor *anchor, float offset) {
    const bake_mat3 frame = build_orthonormal_frame(anchor->normal);
    const bake_vec3 tangent =
        bake_add_scaled(anchor->inward, anchor->normal, -bake_dot(anchor->inward, anchor->normal));
    const bake_vec3 direction = bake_length(tangent) > 0.2F
                                    ? bake_add_scaled(anchor->normal, bake_normalize(tangent), TANGENT_RATIO)
                                    : bake_apply(&frame, bake_v3(0.3F, 0.14F, 1));
    return make_ray(bake_add_scaled(anchor->point, direction, offset), anchor->normal);
}

void spawn_anchor_rays(const ray_tracer *tracer, const ray_anchor *anchors, size_t count, ray *normal_rays) {
    for (size_t first = 0; first < count; first += RAY_PACKET_SIZE) {
        const size_t length = count - first < RAY_PACKET_SIZE ? count - first : RAY_PACKET_SIZE;
        ray_hit hits[RAY_PACKET_SIZE];
        for (size_t i = first; i < first + length; i++) {
            normal_rays[i] = offset_anchor(&anchors[i], anchors[i].min_offset);
            normal_rays[i].t_max = anchors[i].max_offset / MAX_CLEARANCE_FRACTION;
        }
        trace_rays(tracer, normal_rays + first, length, false, false, hits);
        for (size_t i = first; i < first + length; i++) {
            const float clearance = hits[i - first].found ? hits[i - first].distance : normal_rays[i].t_max;
            normal_rays[i] =
                offset_anchor(&anchors[i], bake_maxf(MAX_CLEARANCE_FRACTION * clearance, anchors[i].min_offset));
        }
    }
}

/* A corner of angle a contributes its bisector with weight 2 sin(a / 2); around an interior vertex these cancel. */
static void add_corner(const bake_surface *surface, const ray_tracer *tracer, uint32_t corner, float instance_error,
                       ray_anchor *anchors) {
    const uint32_t *indices = surface->indices, vertex = surface->twins[indices[corner]];
    const bake_mat3 corners = {surface->positions[vertex], surface->positions[indices[get_next_corner(corner)]],
                               surface->positions[indices[get_previous_corner(corner)]]};
    const bake_vec3 a = bake_normalize(bake_sub(corners.y, corners.x)),
                    b = bake_normalize(bake_sub(corners.z, corners.x));
    ray_anchor anchor =
        make_ray_anchor(tracer, &corners, corners.x, surface->normals[vertex], instance_error, instance_error == 0);
    anchor.inward =
        bake_add_scaled(anchors[vertex].inward, bake_normalize(bake_add(a, b)), bake_length(bake_sub(a, b)));
    anchor.min_offset = bake_maxf(anchor.min_offset, anchors[vertex].min_offset);
    anchor.max_offset = bake_maxf(anchor.max_offset, anchors[vertex].max_offset);
    anchors[vertex] = anchor;
}

ray *spawn_vertex_rays(const bake_surface *surface, const ray_tracer *tracer) {
    ray_anchor *anchors = allocate_array(surface->vertex_count, sizeof *anchors);
    ray *rays = anchors ? allocate_array(surface->vertex_count, sizeof *rays) : nullptr;
    if (rays) {
        for (const bake_part *part = surface->parts; part < surface->parts + surface->part_count; part++)
            for (uint32_t i = 3 * part->first_triangle; i < 3 * (part->first_triangle + part->triangle_count); i++)
                add_corner(surface, tracer, i, get_instance_error(tracer, part->instance), anchors);
        copy_to_twins(surface, anchors, sizeof *anchors);
        spawn_anchor_rays(tracer, anchors, surface->vertex_count, rays);
    }
    free(anchors);
    return rays;
}
