#include "raytrace/proximity.h"

#include "geometry/triangle.h"
#include "raytrace/tracer_data.h"

typedef struct sphere_query {
    const ray_tracer *tracer;
    bake_vec3 center;
    float radius;
    bool is_found;
} sphere_query;

/* Tests the triangle's AABB and its plane. The query of `arguments` may be in an instance's object space. */
static bool test_triangle(struct RTCPointQueryFunctionArguments *arguments) {
    sphere_query *query = arguments->userPtr;
    if (query->is_found) return false;
    const uint32_t instance = arguments->context->instStackSize ? arguments->context->instID[0] : arguments->geomID;
    const bake_mat3 corners = load_triangle(query->tracer, instance, arguments->primID);
    const bake_vec3 low = bake_min(corners.x, bake_min(corners.y, corners.z)),
                    high = bake_max(corners.x, bake_max(corners.y, corners.z)),
                    to_box = bake_sub(bake_min(bake_max(query->center, low), high), query->center);
    if (bake_length(to_box) > query->radius || fabsf(bake_dot(compute_triangle_normal(corners.x, corners.y, corners.z),
                                                              bake_sub(corners.x, query->center))) > query->radius)
        return false;
    query->is_found = true;
    arguments->query->radius = 0;
    return true;
}

bool may_have_geometry_within(const ray_tracer *tracer, bake_vec3 center, float radius) {
    sphere_query query = {tracer, center, radius, false};
    struct RTCPointQuery sphere = {.x = center.x, .y = center.y, .z = center.z, .radius = radius};
    struct RTCPointQueryContext context;
    rtcInitPointQueryContext(&context);
    rtcPointQuery(tracer->world, &sphere, &context, test_triangle, &query);
    return query.is_found;
}
