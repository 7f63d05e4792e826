/* Distances to axis-aligned boxes. */
#pragma once
#include <bake/vec3.h>

/* Returns how far `point` is outside the box on each axis; a component is negative where it is inside. */
static inline bake_vec3 get_outside_distances(bake_box box, bake_vec3 point) {
    return bake_max(bake_sub(box.low, point), bake_sub(point, box.high));
}
