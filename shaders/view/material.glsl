// The material inputs and the color output of every mesh fragment shader.
uniform sampler2D color_map, emissive_map, alpha_map;
uniform ivec3 uv_sets; // The UV set of each of the three maps.
uniform mat3x2 uv_transforms[3];
uniform vec3 base_color, emission;
uniform vec4 alpha_channel; // Selects the channel of alpha_map, scaled by the material's alpha.
uniform float alpha_cutoff;
uniform bool double_sided;
centroid in vec3 position, normal, vertex_color;
in vec3 normalized_position;
centroid in float vertex_alpha;
in vec4 uvs;
out vec4 color;

vec4 sample_map(sampler2D map, int index) {
    return texture(map, uv_transforms[index] * vec3(uv_sets[index] == 0 ? uvs.xy : uvs.zw, 1.0));
}

vec3 get_albedo() {
    return base_color * vertex_color * sample_map(color_map, 0).rgb;
}

float get_opacity() {
    float alpha = vertex_alpha * dot(sample_map(alpha_map, 2), alpha_channel);
    return alpha_cutoff > 0.0 ? step(alpha_cutoff, alpha) : alpha;
}

// Alpha is rounded to a whole number of the 4 samples, because alpha-to-coverage may otherwise round it up.
void write_color(vec3 reflected) {
    vec3 emitted = emission * sample_map(emissive_map, 1).rgb * float(gl_FrontFacing || double_sided);
    color = vec4(encode_output(reflected + emitted).rgb, round(4.0 * get_opacity()) / 4.0);
}
