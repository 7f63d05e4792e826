// Image-based lighting from bake-ibl's cube maps. GLSL 3.30 or GLSL ES 3.00.
// Sample with trilinear filtering, and on desktop OpenGL enable GL_TEXTURE_CUBE_MAP_SEAMLESS.

// Roughness-to-LOD curves. The file's conventions.lod identifies the one that it was baked for.
const int BAKE_CURVE_LINEAR = 0;      // (levels - 1) r
const int BAKE_CURVE_QUADRATIC = 1;   // (levels - 1) r (2 - r)
const int BAKE_CURVE_LOGARITHMIC = 2; // 0.8 log2(size r^2)

// Prefiltered radiance for the lobe around `direction`, which is usually the reflection vector.
vec3 bake_prefiltered(samplerCube cube, int level_count, int curve, vec3 direction, float roughness) {
    float r = clamp(roughness, 0.0, 1.0);
    float lod = float(level_count - 1) * (curve == BAKE_CURVE_QUADRATIC ? r * (2.0 - r) : r);
    if (curve == BAKE_CURVE_LOGARITHMIC) lod = 0.8 * log2(max(float(textureSize(cube, 0).x) * r * r, 1.0));
    return textureLod(cube, direction, lod).rgb;
}

// Irradiance / pi for the normal `n`, from the cube map that --irradiance writes. Multiply it by the albedo.
vec3 bake_cube_irradiance(samplerCube cube, vec3 n) {
    return textureLod(cube, n, 0.0).rgb;
}
