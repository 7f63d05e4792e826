#include "math/spherical_triangle.h"

#include "math/scalar.h"

/* After Van Oosterom and Strackee 1983. */
float compute_solid_angle(const bake_mat3 *corners) {
    const bake_vec3 a = corners->x, b = corners->y, c = corners->z;
    return 4 * PI_F *
           atan2_turns(fabsf(bake_dot(a, bake_cross(b, c))), 1 + bake_dot(a, b) + bake_dot(b, c) + bake_dot(c, a));
}

/* point.u selects the vertex d on the arc from a to c that gives (a, b, d) that fraction of the solid angle. The
 * formula above gives tan(angle(a, d) / 2) = p / q. point.v then selects a direction on the arc from b to d. */
bake_vec3 sample_spherical_triangle(const bake_mat3 *corners, float solid_angle, sample_point point) {
    const bake_vec3 a = corners->x, b = corners->y, c = corners->z;
    const bake_vec3 tangent = bake_normalize(bake_add_scaled(c, a, -bake_dot(a, c)));
    const float turns = point.u * solid_angle * (1 / (4 * PI_F)), sine = sin_turns(turns);
    const float p = sine * (1 + bake_dot(a, b)),
                q = cos_turns(turns) * fabsf(bake_dot(tangent, bake_cross(a, b))) - sine * bake_dot(b, tangent);
    const bake_vec3 d =
        bake_scale(bake_add_scaled(bake_scale(a, q * q - p * p), tangent, 2 * p * q), 1 / (p * p + q * q));
    const bake_vec3 chord = bake_sub(d, b);
    const float max_versine = bake_dot(chord, chord) / 2, versine = point.v * max_versine;
    const float sine_ratio = sqrtf(point.v * (2 - versine) / bake_maxf(2 - max_versine, 1e-7F));
    return bake_normalize(
        bake_add_scaled(bake_scale(b, 1 - versine), bake_add_scaled(chord, b, max_versine), sine_ratio));
}
