// Split-sum BRDF evaluation with bake-lut's lookup tables. GLSL 3.30 or GLSL ES 3.00.
// Sample with bilinear filtering and clamp-to-edge addressing. mu is n.v, and roughness is perceptual.

// (scale, bias) from the split-sum table, or (E, Eavg) from the Kulla-Conty table.
vec2 bake_table(sampler2D table, float mu, float roughness) {
    return textureLod(table, vec2(mu, roughness), 0.0).rg;
}

// Single-scattering directional albedo: the weight of the prefiltered radiance.
vec3 bake_single_scatter(sampler2D split_sum, vec3 f0, float mu, float roughness) {
    vec2 scale_bias = bake_table(split_sum, mu, roughness);
    return f0 * scale_bias.x + scale_bias.y;
}

// Multiple-scattering directional albedo (Kulla and Conty 2017). The lobe is nearly diffuse, so this is the weight of
// irradiance / pi.
vec3 bake_multiple_scatter(sampler2D kulla_conty, vec3 f0, float mu, float roughness) {
    vec2 albedo = bake_table(kulla_conty, mu, roughness);
    vec3 f_avg = f0 + (1.0 - f0) / 21.0; // Cosine-weighted mean of Schlick's Fresnel term.
    return (1.0 - albedo.x) * f_avg * f_avg * albedo.y / (1.0 - f_avg * (1.0 - albedo.y));
}

// Outgoing radiance of a specular layer over a diffuse base, which receives the energy that is not reflected.
vec3 bake_layer(sampler2D split_sum, sampler2D kulla_conty, bool compensate, vec3 f0, vec3 diffuse, float mu,
                float roughness, vec3 prefiltered, vec3 irradiance) {
    vec3 single_scatter = bake_single_scatter(split_sum, f0, mu, roughness);
    vec3 multi_scatter = bake_multiple_scatter(kulla_conty, f0, mu, roughness);
    vec3 diffuse_weight = diffuse * (1.0 - single_scatter - multi_scatter);
    return single_scatter * prefiltered + (compensate ? multi_scatter + diffuse_weight : diffuse_weight) * irradiance;
}

// Outgoing radiance of glTF's metallic-roughness material: a blend of a metal and a dielectric. With `compensate`, the
// Kulla-Conty lobe restores the multiple-scattering energy, so a white surface passes the white furnace test.
vec3 bake_shade(sampler2D split_sum, sampler2D kulla_conty, bool compensate, vec3 base_color, float metalness, float mu,
                float roughness, vec3 prefiltered, vec3 irradiance) {
    vec3 dielectric =
        bake_layer(split_sum, kulla_conty, compensate, vec3(0.04), base_color, mu, roughness, prefiltered, irradiance);
    vec3 metal =
        bake_layer(split_sum, kulla_conty, compensate, base_color, vec3(0.0), mu, roughness, prefiltered, irradiance);
    return mix(dielectric, metal, metalness);
}
