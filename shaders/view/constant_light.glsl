// The light of punctual lights and emissive surfaces, as irradiance / pi. Requires prt.glsl.
uniform sampler2D constant_light;
uniform bool has_constant_light;

vec3 get_constant_light() {
    return has_constant_light ? bake_list_item(constant_light, gl_VertexID) : vec3(0.0);
}
