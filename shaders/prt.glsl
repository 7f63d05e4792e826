// Relights bake-prt's diffuse transfer vectors in a vertex shader. GLSL 3.30 or GLSL ES 3.00.

// Returns element `index` of an RGB array that is stored row-major in a float texture of any width.
vec3 bake_list_item(highp sampler2D list, int index) {
    int width = textureSize(list, 0).x;
    return texelFetch(list, ivec2(index % width, index / width), 0).rgb;
}

// Irradiance / pi at `vertex`, including shadows and interreflection. Multiply it by the albedo. `transfer` holds the
// file's accessor, and `light` holds band_count^2 radiance SH coefficients in the coordinate system of the bake.
// Add the attribute _CONSTANT_LIGHT if the file has it.
vec3 bake_prt_irradiance(highp sampler2D transfer, highp sampler2D light, int band_count, int vertex) {
    int coefficient_count = band_count * band_count;
    vec3 sum = vec3(0.0);
    for (int i = 0; i < coefficient_count; i++)
        sum += bake_list_item(transfer, vertex * coefficient_count + i) * bake_list_item(light, i);
    return max(sum, 0.0);
}
