/* Embree 3 or 4. */
#pragma once
#include <bake/vec3.h>

#include "core/status.h"

#if BAKE_EMBREE_MAJOR >= 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

static inline struct RTCBuildPrimitive make_build_primitive(const bake_mat3 *vertices, uint32_t geometry,
                                                            uint32_t triangle) {
    const bake_vec3 low = bake_min(vertices->x, bake_min(vertices->y, vertices->z)),
                    high = bake_max(vertices->x, bake_max(vertices->y, vertices->z));
    return (struct RTCBuildPrimitive){low.x, low.y, low.z, geometry, high.x, high.y, high.z, triangle};
}

static inline bake_status convert_embree_error(enum RTCError code, bake_error *error) {
    if (code == RTC_ERROR_NONE) return BAKE_OK;
    if (code == RTC_ERROR_OUT_OF_MEMORY) return set_memory_error(error);
    set_error(error, BAKE_ERROR_DATA, "Embree failed to build the BVH (RTCError %d)", code);
    return BAKE_ERROR_DATA;
}
