// Diffuse lighting from bake-sh's radiance coefficients. GLSL 3.30 or GLSL ES 3.00.

// Define this before the include if the file has another band count. Unused bands may be padded with zeros.
#ifndef BAKE_SH_BANDS
#define BAKE_SH_BANDS 3
#endif

// Convolution coefficient of the clamped cosine for `band`, divided by pi: 1, 2/3, 1/4, 0, -1/24, ...
float bake_sh_cosine_factor(int band) {
    if (band % 2 == 1) return band == 1 ? 2.0 / 3.0 : 0.0;
    float factor = 1.0;
    for (int l = 2; l <= band; l += 2) factor *= float(3 - l) / float(l + 2);
    return factor;
}

// Evaluates the SH expansion in the unit direction `n`, convolved with the clamped cosine if `with_cosine` is set.
// All terms that do not depend on `n` are constant-folded.
vec3 bake_sh_sum(vec3 coefficients[BAKE_SH_BANDS * BAKE_SH_BANDS], vec3 n, bool with_cosine) {
    vec3 sum = vec3(0.0);
    vec2 azimuthal = vec2(1.0, 0.0); // (x + iy)^m
    float sectoral = 0.28209479;     // The normalized associated Legendre factor at l = m.
    for (int m = 0; m < BAKE_SH_BANDS; m++) {
        float legendre = sectoral, previous_term = 0.0;
        for (int l = m; l < BAKE_SH_BANDS; l++) {
            vec3 term = coefficients[l * (l + 1) + m] * azimuthal.x + coefficients[l * (l + 1) - m] * azimuthal.y;
            sum += (with_cosine ? bake_sh_cosine_factor(l) : 1.0) * legendre * term;
            float recurrence_factor = sqrt(float(4 * (l + 1) * (l + 1) - 1) / float((l + 1) * (l + 1) - m * m));
            float next_legendre = recurrence_factor * (n.z * legendre - previous_term);
            previous_term = legendre / recurrence_factor;
            legendre = next_legendre;
        }
        azimuthal = vec2(azimuthal.x * n.x - azimuthal.y * n.y, azimuthal.x * n.y + azimuthal.y * n.x);
        sectoral *= sqrt(float(2 * m + 3) / float(m == 0 ? 1 : 2 * m + 2));
    }
    return sum;
}

// Irradiance / pi for the unit normal n: multiply it by the albedo.
vec3 bake_sh_irradiance(vec3 coefficients[BAKE_SH_BANDS * BAKE_SH_BANDS], vec3 n) {
    return max(bake_sh_sum(coefficients, n, true), 0.0);
}
