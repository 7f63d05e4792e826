/* Sphere queries, in tracer space. */
#pragma once
#include "raytrace/tracer.h"

/* Conservative: false means that no triangle is within `radius` of `center`. */
bool may_have_geometry_within(const ray_tracer *tracer, bake_vec3 center, float radius);
