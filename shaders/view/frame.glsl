// Per-frame uniforms. The block matches frame_uniforms in tools/view/renderer.c.
#include "display.glsl"

layout(std140) uniform frame {
    mat4 world_to_clip; // Applies to the results of normalize_position.
    mat4 clip_to_world;
    mat4 world_to_light;
    vec4 eye;
    vec4 model_bounds; // The bounding sphere's center and radius, in world space.
    float exposure;
    bool is_tone_mapped;
    bool is_linear; // Output linear radiance, for comparison with the reference.
};

vec3 normalize_position(vec3 world) {
    return (world - model_bounds.xyz) / model_bounds.w;
}

// Tone mapping precedes the multisample resolve, so that bright edges stay antialiased.
vec4 encode_output(vec3 radiance) {
    if (is_linear) return vec4(radiance, 1.0);
    vec3 exposed = radiance * exposure;
    return vec4(bake_to_srgb(is_tone_mapped ? bake_tone_map(exposed) : exposed), 1.0);
}
