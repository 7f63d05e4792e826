#include "prefiltered.glsl"
#include "view/frame.glsl"

uniform samplerCube cube;
uniform int level_count, curve;
uniform float roughness, level; // A negative `level` selects the mip level from `roughness`.
in vec3 direction;
out vec4 color;

void main() {
    vec3 light_space_direction = mat3(world_to_light) * direction;
    color = encode_output(level < 0.0 ? bake_prefiltered(cube, level_count, curve, light_space_direction, roughness)
                                      : textureLod(cube, light_space_direction, level).rgb);
}
