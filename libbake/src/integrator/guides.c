#include "integrator/guides.h"

#include "geometry/box.h"
#include "math/scalar.h"
#include "math/strata.h"

/* The walls of a room may be far from the receivers that found its window. */
constexpr float REGION_MARGIN = 0.3F; /* Of the region's extent. */
constexpr float MARGIN_WEIGHT = 0.25F;

/* Returns 1 - cos(half angle) of the cone around a sphere. From inside the sphere the cone is a hemisphere. */
static float get_cone_height(float squared_radius, bake_vec3 to_center) {
    const float squared_sine = bake_minf(squared_radius / bake_dot(to_center, to_center), 1);
    return squared_sine / (1 + sqrtf(1 - squared_sine));
}

void select_guides(const guide_set *guides, bake_vec3 position, bake_vec3 normal, bool is_portal_only,
                   guide_mixture *out) {
    out->count = 0;
    for (uint32_t i = 0; guides && i < guides->count; i++) {
        const guide *source = &guides->items[i];
        const bake_vec3 to_center = bake_sub(source->center, position);
        const float outside_distance = bake_largest(get_outside_distances(source->region, position));
        if (outside_distance > REGION_MARGIN * bake_box_extent(source->region) ||
            (is_portal_only && !source->is_portal))
            continue;
        const float distance = bake_length(to_center), squared_radius = source->radius * source->radius,
                    cosine = bake_dot(normal, normal) > 0
                                 ? (bake_dot(to_center, normal) + source->radius / 2) / distance
                                 : 1;
        if (!(cosine > 0 && distance > source->radius / 2)) continue;
        /* The square root gives the weaker guides a share of the rays, in case the strongest is occluded. */
        const float score = (outside_distance > 0 ? MARGIN_WEIGHT : 1) *
                            sqrtf(source->radiance * bake_minf(cosine, 1) * get_cone_height(squared_radius, to_center));
        if (!(score > 0 && score < INFINITY)) continue;
        uint32_t slot = out->count;
        if (slot < MAX_SELECTED_GUIDES) {
            out->count++;
        } else {
            slot = 0;
            for (uint32_t k = 1; k < MAX_SELECTED_GUIDES; k++)
                if (out->items[k].probability < out->items[slot].probability) slot = k;
            if (score <= out->items[slot].probability) continue;
        }
        out->items[slot] = (selected_guide){source->center, squared_radius, score};
    }
    float total = 0;
    for (uint32_t k = 0; k < out->count; k++) total += out->items[k].probability;
    for (uint32_t k = 0; k < out->count; k++) out->items[k].probability /= total;
}

bake_vec3 sample_guides(const guide_mixture *mixture, bake_vec3 origin, sample_point point) {
    const selected_guide *item = mixture->items;
    for (; item + 1 < mixture->items + mixture->count && point.u >= item->probability; item++)
        point.u -= item->probability;
    point.u = bake_minf(point.u / item->probability, 1);
    const bake_vec3 to_center = bake_sub(item->center, origin);
    const bake_mat3 frame = build_orthonormal_frame(bake_normalize(to_center));
    return bake_apply(&frame, sample_concentric_cone(point, get_cone_height(item->squared_radius, to_center)));
}

float evaluate_guide_pdf(const guide_mixture *mixture, bake_vec3 origin, bake_vec3 direction) {
    float pdf = 0;
    for (const selected_guide *item = mixture->items; item < mixture->items + mixture->count; item++) {
        const bake_vec3 to_center = bake_sub(item->center, origin), perpendicular = bake_cross(to_center, direction);
        if (bake_dot(perpendicular, perpendicular) <= item->squared_radius && bake_dot(to_center, direction) > 0)
            pdf += item->probability / (2 * PI_F * get_cone_height(item->squared_radius, to_center));
    }
    return pdf;
}
