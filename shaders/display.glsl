// Tone mapping and sRGB encoding. GLSL 3.30 or GLSL ES 3.00.

// The identity for colors whose maximum channel is at most `knee`. Brighter colors are compressed toward 1 and
// desaturated toward white.
vec3 bake_tone_map(vec3 color) {
    const float knee = 0.6, headroom = 1.0 - knee;
    float peak = max(color.r, max(color.g, color.b));
    if (peak <= knee) return color;
    float mapped_peak = 1.0 - headroom * headroom / (peak - knee + headroom), excess = peak - mapped_peak;
    return mix(color / peak, vec3(1.0), excess / (excess + 5.0)) * mapped_peak;
}

vec3 bake_to_srgb(vec3 linear) {
    vec3 clamped = clamp(linear, 0.0, 1.0);
    return mix(clamped * 12.92, 1.055 * pow(clamped, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, clamped));
}
