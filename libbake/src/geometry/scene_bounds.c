#include "geometry/scene_bounds.h"

#include "core/status.h"
#include "geometry/flatten.h"
#include "geometry/triangle.h"
#include "geometry/triangle_visitor.h"

static bool exceeds_bounds(void *user, bake_box box) {
    const bake_box *bounds = user;
    return box.low.x < bounds->low.x || box.low.y < bounds->low.y || box.low.z < bounds->low.z ||
           box.high.x > bounds->high.x || box.high.y > bounds->high.y || box.high.z > bounds->high.z;
}

static void grow_bounds(void *user, const bake_mat3 *corners) {
    bake_box *bounds = user;
    const bake_box grown = bake_box_with(bake_box_with(bake_box_with(*bounds, corners->x), corners->y), corners->z);
    if (exceeds_bounds(bounds, grown) && !is_degenerate(corners)) *bounds = grown;
}

bake_status compute_scene_bounds(const bake_scene *scene, bake_box *out, bake_error *error) {
    *out = bake_box_empty();
    TRY(bake_scene_check(scene, error));
    size_t vertex_count, triangle_count;
    TRY(count_baked_geometry(scene, &vertex_count, &triangle_count, error));
    TRY(visit_baked_triangles(scene, &(triangle_visitor){exceeds_bounds, grow_bounds, out}, error));
    return out->low.x <= out->high.x ? BAKE_OK : set_error(error, BAKE_ERROR_DATA, "there are no triangles to bake");
}
