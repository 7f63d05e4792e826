#include "integrator/light_bounds.h"

#include "geometry/transform.h"
#include "geometry/triangle.h"
#include "math/scalar.h"

static float compute_squared_distance(bake_vec3 a, bake_vec3 b) {
    return bake_dot(bake_sub(a, b), bake_sub(a, b));
}

light_bounds make_triangle_light_bounds(const bake_mat3 *corners, float radiance, bool is_double_sided) {
    const bake_vec3 a = corners->x, b = corners->y, c = corners->z;
    return (light_bounds){
        .box = bake_box_with(bake_box_with((bake_box){a, a}, b), c),
        .centroid = bake_scale(bake_add(bake_add(a, b), c), 1.0F / 3),
        .variance =
            (compute_squared_distance(a, b) + compute_squared_distance(b, c) + compute_squared_distance(c, a)) / 36,
        .power = radiance * compute_triangle_area(a, b, c),
        .axis = compute_triangle_normal(a, b, c),
        .alignment = 1,
        .is_double_sided = is_double_sided};
}

/* Sets `variance`, `spread` and `plane_offset`, which are relative to the cluster's centroid and axis. */
static void compute_deviations(const light_bounds *lights, uint32_t count, light_bounds *cluster) {
    float max_squared_chord = 0;
    for (const light_bounds *light = lights; light < lights + count; light++) {
        const bake_vec3 offset = bake_sub(cluster->centroid, light->centroid);
        const float height = bake_dot(offset, light->axis), squared_distance = bake_dot(offset, offset);
        const bool is_flipped = cluster->is_double_sided && bake_dot(light->axis, cluster->axis) < 0;
        const float squared_chord =
            compute_squared_distance(bake_scale(light->axis, is_flipped ? -1 : 1), cluster->axis);
        float plane_offset = cluster->is_double_sided ? fabsf(height) : height;
        if (light->spread > 0) {
            const float angle = 2 * asinf(bake_minf(sqrtf(squared_chord) / 2, 1));
            cluster->spread = bake_maxf(cluster->spread, angle + light->spread);
            plane_offset += light->spread * sqrtf(squared_distance);
        }
        max_squared_chord = bake_maxf(max_squared_chord, squared_chord);
        cluster->plane_offset = bake_maxf(cluster->plane_offset, plane_offset + light->plane_offset);
        cluster->variance += light->power / cluster->power * (light->variance + squared_distance);
    }
    const float max_angle = 2 * asinf(bake_minf(sqrtf(max_squared_chord) / 2, 1));
    cluster->spread = bake_minf(bake_maxf(cluster->spread, max_angle), PI_F);
}

light_bounds merge_light_bounds(const light_bounds *lights, uint32_t count) {
    light_bounds cluster = lights[0];
    if (count == 1) return cluster;
    double power = 0;
    for (const light_bounds *light = lights; light < lights + count; light++) {
        power += light->power;
        cluster.box = bake_box_union(cluster.box, light->box);
        cluster.is_double_sided |= light->is_double_sided;
        cluster.cutoff_cosine = bake_minf(cluster.cutoff_cosine, light->cutoff_cosine);
        cluster.ramp_scale = bake_maxf(cluster.ramp_scale, light->ramp_scale);
        cluster.range = bake_maxf(cluster.range, light->range);
    }
    cluster.power = (float)power;
    bake_vec3 mean_offset = {}, mean_axis = {};
    for (const light_bounds *light = lights; light < lights + count; light++) {
        const float weight = light->power / cluster.power;
        const bool is_flipped = cluster.is_double_sided && bake_dot(light->axis, mean_axis) < 0;
        mean_offset = bake_add_scaled(mean_offset, bake_sub(light->centroid, cluster.centroid), weight);
        mean_axis = bake_add_scaled(mean_axis, light->axis, (is_flipped ? -weight : weight) * light->alignment);
    }
    cluster.centroid = bake_add(cluster.centroid, mean_offset);
    cluster.alignment = bake_minf(bake_length(mean_axis), 1);
    if (cluster.alignment > 0) cluster.axis = bake_normalize(mean_axis);
    cluster.variance = cluster.spread = cluster.plane_offset = 0;
    compute_deviations(lights, count, &cluster);
    return cluster;
}

/* A linear map with condition number k multiplies tan(angle / 2) by at most k (Wielandt's inequality). Gershgorin's
 * theorem bounds k. */
static float transform_spread(float spread, const bake_mat3 *m) {
    if (spread == 0) return 0;
    const float xy = fabsf(bake_dot(m->x, m->y)), yz = fabsf(bake_dot(m->y, m->z)), zx = fabsf(bake_dot(m->z, m->x));
    const bake_vec3 diagonal = {bake_dot(m->x, m->x), bake_dot(m->y, m->y), bake_dot(m->z, m->z)},
                    radii = {xy + zx, xy + yz, yz + zx};
    const float largest = bake_largest(bake_add(diagonal, radii)), smallest = -bake_largest(bake_sub(radii, diagonal));
    return smallest > 0 ? 2 * atanf(sqrtf(largest / smallest) * fabsf(tanf(spread / 2))) : PI_F;
}

light_bounds transform_light_bounds(const light_bounds *bounds, const bake_instance *transform) {
    const bake_mat3 *axes = &transform->axes, magnitudes = {bake_abs(axes->x), bake_abs(axes->y), bake_abs(axes->z)},
                    normal_matrix = get_normal_matrix(transform), unit_axes = get_normalized_axes(transform);
    const bake_vec3 size = bake_sub(bounds->box.high, bounds->box.low),
                    center = transform_point(transform, bake_box_center(bounds->box)),
                    half_extent = bake_scale(bake_apply(&magnitudes, size), 0.5F);
    const bake_vec3 scaled_size =
        bake_mul(size, bake_v3(bake_length(axes->x), bake_length(axes->y), bake_length(axes->z)));
    light_bounds result = *bounds;
    result.box = (bake_box){bake_sub(center, half_extent), bake_add(center, half_extent)};
    result.centroid = transform_point(transform, bounds->centroid);
    result.variance *= bake_dot(scaled_size, scaled_size) / bake_dot(size, size);
    result.axis = bake_normalize(bake_apply(&normal_matrix, bounds->axis));
    result.spread = transform_spread(bounds->spread, &unit_axes);
    /* The Frobenius norm bounds the factor by which any distance grows. */
    result.plane_offset *= bake_length(bake_v3(bake_length(axes->x), bake_length(axes->y), bake_length(axes->z)));
    return result;
}
