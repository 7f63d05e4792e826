#include "sdf.glsl"
#include "shadow.glsl"
#include "view/probe_volume.glsl"
// These depend on the includes above.
#include "view/material.glsl"

uniform vec3 environment[9];
uniform vec3 sun_irradiance; // Irradiance / pi.
uniform mat3 sun_axes;       // The light-space basis. The last column is the direction in which the light travels.
uniform float light_radius;
uniform sampler2D shadow_map;
uniform sampler3D distances;
uniform bake_sdf_box box;

// SHADOW_FILTER is a shadow_filter from tools/view/view_state.h, or 0 if there is no sun.
float compute_sun_visibility(vec3 geometric_normal) {
    vec3 shadow_position = 0.5 + 0.5 * (normalized_position + 0.002 * geometric_normal) * sun_axes,
         light_space_normal = geometric_normal * sun_axes;
    vec2 depth_slope = light_space_normal.xy / max(-light_space_normal.z, 0.1);
    if (SHADOW_FILTER == 1) return bake_shadow_hard(shadow_map, shadow_position, depth_slope);
    if (SHADOW_FILTER == 2)
        return bake_shadow_pcf(shadow_map, shadow_position, depth_slope, 3.0 / float(textureSize(shadow_map, 0).x));
    if (SHADOW_FILTER == 3) return bake_shadow_pcss(shadow_map, shadow_position, depth_slope, light_radius);
    if (SHADOW_FILTER == 4) return bake_shadow_vssm(shadow_map, shadow_position, depth_slope, light_radius);
    return bake_sdf_shadow(distances, box, position + 1.5 * box.voxel_size * geometric_normal, -sun_axes[2],
                           1.0 / light_radius);
}

void main() {
    vec3 geometric_normal = normalize(cross(dFdx(normalized_position), dFdy(normalized_position))),
         n = normalize(dot(normal, geometric_normal) < 0.0 ? -normal : normal);
    vec3 irradiance = HAS_PROBES == 1 ? sample_volume(position, n) : bake_sh_irradiance(environment, n);
    if (SHADOW_FILTER > 0 && dot(geometric_normal, sun_axes[2]) < 0.0)
        irradiance += sun_irradiance * max(-dot(n, sun_axes[2]), 0.0) * compute_sun_visibility(geometric_normal);
    write_color(get_albedo() * irradiance);
}
