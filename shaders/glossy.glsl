// Relights the output of bake-prt --glossy in a vertex shader. GLSL 3.30 or GLSL ES 3.00.
// Define BAKE_SH_BANDS as the file's band count, and include sh.glsl and prt.glsl first.

// SH coefficients of the incident radiance at `vertex`: L_v = L_c0 + sum_k w_vk L_ck for cluster c. `relit_basis` holds
// L_ck, the product of each transfer matrix and the environment's SH, which the CPU computes once per environment.
// `weights` holds the file's w_vk, in [-1, 1], in its red channel.
void bake_glossy_arriving(highp sampler2D relit_basis, highp sampler2D weights, int weight_count, int cluster,
                          int vertex, out vec3 incident[BAKE_SH_BANDS * BAKE_SH_BANDS]) {
    const int coefficient_count = BAKE_SH_BANDS * BAKE_SH_BANDS;
    int cluster_offset = cluster * (1 + weight_count) * coefficient_count;
    for (int i = 0; i < coefficient_count; i++) incident[i] = bake_list_item(relit_basis, cluster_offset + i);
    for (int k = 0; k < weight_count; k++) {
        float weight = bake_list_item(weights, vertex * weight_count + k).r;
        for (int i = 0; i < coefficient_count; i++)
            incident[i] += weight * bake_list_item(relit_basis, cluster_offset + (k + 1) * coefficient_count + i);
    }
}

// GGX-weighted mean of the incident radiance, for bake_shade's `prefiltered`; bake_sh_irradiance gives `irradiance`.
// Uses 32 fixed VNDF samples on a Fibonacci spiral. `view` points to the eye; `view` and `normal` have unit length.
vec3 bake_glossy_reflect(vec3 incident[BAKE_SH_BANDS * BAKE_SH_BANDS], vec3 normal, vec3 view, float roughness) {
    float alpha = max(roughness * roughness, 1e-3), a2 = alpha * alpha;
    vec3 clamped_view = normalize(view + normal * max(0.01 - dot(normal, view), 0.0));
    vec3 bitangent = cross(normal, clamped_view);
    bitangent = normalize(dot(bitangent, bitangent) > 1e-12
                              ? bitangent
                              : cross(normal, abs(normal.x) < 0.5 ? vec3(1, 0, 0) : vec3(0, 1, 0)));
    mat3 tangent_frame = mat3(cross(bitangent, normal), bitangent, normal);
    vec3 wo = clamped_view * tangent_frame, stretch = vec3(alpha, alpha, 1.0), wo_stretched = normalize(wo * stretch);
    vec4 sum = vec4(0.0, 0.0, 0.0, 1e-20);
    for (int i = 0; i < 32; i++) {
        float z = 1.0 - (float(i) + 0.5) / 32.0 * (1.0 + wo_stretched.z), azimuth = float(i) * 3.8832221;
        vec3 cap_sample = vec3(sqrt(1.0 - z * z) * vec2(cos(azimuth), sin(azimuth)), z);
        vec3 wi = reflect(-wo, normalize((cap_sample + wo_stretched) * stretch));
        float cos_theta_i = max(wi.z, 0.0);
        float weight = cos_theta_i / (wo.z * sqrt(mix(a2, 1.0, cos_theta_i * cos_theta_i)) +
                                      cos_theta_i * sqrt(mix(a2, 1.0, wo.z * wo.z)));
        sum += weight * vec4(bake_sh_sum(incident, tangent_frame * wi, false), 1.0);
    }
    return max(sum.rgb / sum.a, 0.0);
}
