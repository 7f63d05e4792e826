/* See bake_prt.constant_light. */
#pragma once
#include <bake/base.h>
#include <bake/vec3.h>

/* `constant_light` may be nullptr. */
static inline bake_vec3 add_constant_light(bake_vec3 irradiance, const bake_vec3 *constant_light, uint32_t vertex) {
    return constant_light ? bake_add(irradiance, constant_light[vertex]) : irradiance;
}
