#define BAKE_SH_BANDS 5
#include "brdf.glsl"
#include "prefiltered.glsl"
#include "sh.glsl"
#include "view/frame.glsl"

uniform samplerCube cube, irradiance_cube;
uniform sampler2D split_sum, kulla_conty;
uniform int level_count, curve;
uniform vec3 sh[BAKE_SH_BANDS * BAKE_SH_BANDS], base_color;
uniform bool has_multiple_scattering, has_irradiance_cube;
centroid in vec3 position, normal;
flat in vec2 material;
out vec4 color;

void main() {
    vec3 n = normalize(normal), v = normalize(eye.xyz - position);
    vec3 prefiltered = bake_prefiltered(cube, level_count, curve, mat3(world_to_light) * reflect(-v, n), material.x);
    vec3 light_space_normal = mat3(world_to_light) * n;
    vec3 irradiance = has_irradiance_cube ? bake_cube_irradiance(irradiance_cube, light_space_normal)
                                          : bake_sh_irradiance(sh, light_space_normal);
    color = encode_output(bake_shade(split_sum, kulla_conty, has_multiple_scattering, base_color, material.y, dot(n, v),
                                     material.x, prefiltered, irradiance));
}
