#include "brdf.glsl"
#include "view/frame.glsl"
#include "view/material.glsl"

uniform sampler2D split_sum, kulla_conty;
uniform float roughness, metalness;
uniform bool has_multiple_scattering;
centroid in vec3 irradiance, prefiltered;

void main() {
    float mu = abs(dot(normalize(normal), normalize(eye.xyz - normalized_position)));
    write_color(bake_shade(split_sum, kulla_conty, has_multiple_scattering, get_albedo(), metalness, mu, roughness,
                           prefiltered, irradiance));
}
