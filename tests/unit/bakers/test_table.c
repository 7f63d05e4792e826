#include <bake/table.h>

#include "support.h"

constexpr int SIZE = 64;

static bake_texture make_table(bake_table_kind kind, uint32_t size, bake_simd simd) {
    bake_table_options options = bake_table_default_options();
    options.kind = kind;
    options.size = size;
    bake_texture table;
    assert_ok(bake_table(&options, &(bake_run){.simd_limit = simd}, &table, nullptr));
    return table;
}

static const float *get_texel(const bake_texture *table, size_t x, size_t y) {
    return table->texels + (y * table->width + x) * table->channel_count;
}

static double get_texel_center(int index) {
    return (index + 0.5) / SIZE;
}

TEST(smoothest_row_matches_schlick_fresnel) {
    bake_texture table = make_table(BAKE_TABLE_SPLIT_SUM, SIZE, BAKE_SIMD_BEST);
    for (int x = 0; x < SIZE; x++) {
        assert_close(get_texel(&table, x, 0)[0], 1 - pow(1 - get_texel_center(x), 5), 1e-4);
        assert_close(get_texel(&table, x, 0)[1], pow(1 - get_texel_center(x), 5), 1e-4);
    }
    bake_texture_free(&table);
}

/* At alpha = 1, f = 1 / (2 pi (mu + mu_l)), so E = 1 - mu ln(1 + 1 / mu) and Eavg = 4 (1 - ln 2) / 3. */
TEST(roughest_row_matches_closed_form) {
    bake_texture table = make_table(BAKE_TABLE_KULLA_CONTY, 2048, BAKE_SIMD_BEST);
    for (int x = 0; x < 2048; x++) {
        const double mu = (x + 0.5) / 2048;
        assert_close(get_texel(&table, x, 2047)[0], 1 - mu * log(1 + 1 / mu), 6e-4);
        assert_close(get_texel(&table, x, 2047)[1], 4 * (1 - log(2)) / 3, 6e-4);
    }
    bake_texture_free(&table);
}

/* Smith's Lambda. GGX and Beckmann use the closed forms of Walter et al. (2007). GTR integrates the projected area of
 * back-facing microfacets with the midpoint rule. */
static double compute_smith_lambda(bake_lobe lobe, double alpha, double mu) {
    const double a = mu / (alpha * sqrt(1 - mu * mu));
    if (lobe.kind == BAKE_LOBE_GGX) return (sqrt(1 + 1 / (a * a)) - 1) / 2;
    if (lobe.kind != BAKE_LOBE_GTR) return (erf(a) - 1 + exp(-a * a) / (a * sqrt(BAKE_PI))) / 2;
    double area = 0;
    for (int i = 0; i < 300; i++) {
        const double polar_angle = (i + 0.5) / 300 * BAKE_PI / 2, axial_term = mu * cos(polar_angle),
                     radial_term = sqrt(1 - mu * mu) * sin(polar_angle);
        const double ring_weight = evaluate_reference_ndf(lobe, alpha, pow(cos(polar_angle), 2)) * sin(polar_angle) *
                                   BAKE_PI * BAKE_PI / 300 / 60;
        for (int j = 0; j < 60; j++)
            area -= ring_weight * fmin(axial_term + radial_term * cos((j + 0.5) / 60 * BAKE_PI), 0);
    }
    return area / mu;
}

static double compute_masking(const bake_table_options *brdf, double alpha, double mu, double mu_light) {
    const double view_lambda = compute_smith_lambda(brdf->lobe, alpha, mu),
                 light_lambda = compute_smith_lambda(brdf->lobe, alpha, mu_light), k = alpha / 2;
    if (brdf->lobe.kind == BAKE_LOBE_CHARLIE) return mu * mu_light / (mu + mu_light - mu * mu_light);
    if (brdf->masking == BAKE_MASKING_SCHLICK) return mu / (mu * (1 - k) + k) * mu_light / (mu_light * (1 - k) + k);
    return 1 / (1 + view_lambda + light_lambda +
                (brdf->masking == BAKE_MASKING_SEPARABLE ? view_lambda * light_lambda : 0));
}

/* Integrates the reference BRDF over a uniform grid of light directions; the baker integrates over half vectors. */
static void integrate_over_light_directions(const bake_table_options *brdf, double mu, double alpha, double terms[2]) {
    constexpr int STEP_COUNT = 500;
    terms[0] = terms[1] = 0;
    for (int i = 0; i < STEP_COUNT; i++) {
        const double polar_angle = (i + 0.5) / STEP_COUNT * BAKE_PI / 2, mu_light = cos(polar_angle),
                     g = compute_masking(brdf, alpha, mu, mu_light);
        for (int j = 0; j < STEP_COUNT; j++) {
            const double view_dot_light =
                mu * mu_light + sqrt(1 - mu * mu) * sin(polar_angle) * cos((j + 0.5) / STEP_COUNT * BAKE_PI);
            const double half_vector_length = sqrt(2 + 2 * view_dot_light),
                         d = evaluate_reference_ndf(brdf->lobe, alpha, pow((mu + mu_light) / half_vector_length, 2));
            const double reflected = d * g / (4 * mu) * sin(polar_angle) * BAKE_PI * BAKE_PI / STEP_COUNT / STEP_COUNT;
            terms[0] += reflected * (1 - pow(1 - half_vector_length / 2, 5));
            terms[1] += reflected * pow(1 - half_vector_length / 2, 5);
        }
    }
}

TEST(split_sum_matches_brute_force_integral_on_every_simd_target) {
    const bake_table_options brdfs[] = {
        {.size = SIZE},
        {.size = SIZE, .masking = BAKE_MASKING_SEPARABLE},
        {.size = SIZE, .masking = BAKE_MASKING_SCHLICK},
        {.size = SIZE, .lobe = {BAKE_LOBE_BECKMANN}},
        {.size = SIZE, .lobe = {BAKE_LOBE_GTR, 1}},
        {.size = SIZE, .lobe = {BAKE_LOBE_GTR, 3}, .masking = BAKE_MASKING_SEPARABLE},
        {.size = SIZE, .lobe = {BAKE_LOBE_CHARLIE}},
    };
    for (const bake_table_options *brdf = brdfs; brdf < brdfs + sizeof brdfs / sizeof *brdfs; brdf++) {
        bake_texture tables[3];
        for (bake_simd simd = 0; simd < 3; simd++)
            assert_ok(bake_table(brdf, &(bake_run){.simd_limit = simd}, &tables[simd], nullptr));
        assert_simd_rounding_differs(tables[BAKE_SIMD_BASELINE].texels, tables[BAKE_SIMD_BEST].texels,
                                     sizeof(float) * 2 * SIZE * SIZE);
        for (int y = 19; y < SIZE; y += 22)
            for (int x = 5; x < SIZE; x += 29) {
                double expected[2];
                integrate_over_light_directions(brdf, get_texel_center(x), get_texel_center(y) * get_texel_center(y),
                                                expected);
                for (int i = 0; i < 6; i++) assert_close(get_texel(&tables[i / 2], x, y)[i % 2], expected[i % 2], 3e-4);
            }
        for (int i = 0; i < 3; i++) bake_texture_free(&tables[i]);
    }
}

/* The two lobes use different quadrature rules and Lambda implementations, so this also checks the low-roughness rows.
 */
TEST(gtr_with_gamma_two_matches_ggx) {
    bake_texture ggx = make_table(BAKE_TABLE_SPLIT_SUM, 256, BAKE_SIMD_BEST), gtr;
    assert_ok(bake_table(&(bake_table_options){.size = 256, .lobe = {BAKE_LOBE_GTR, 2}}, nullptr, &gtr, nullptr));
    for (size_t i = 0; i < (size_t)2 * 256 * 256; i++) assert_close(gtr.texels[i], ggx.texels[i], 4e-4);
    bake_texture_free(&ggx);
    bake_texture_free(&gtr);
}

/* The multiple-scattering lobe is (1 - E(o)) (1 - E(i)) / (pi (1 - Eavg)). Its integral must equal 1 - E(o). */
TEST(kulla_conty_conserves_energy) {
    bake_texture table = make_table(BAKE_TABLE_KULLA_CONTY, SIZE, BAKE_SIMD_BEST);
    for (int y = 16; y < SIZE; y++)
        for (int outgoing = 0; outgoing < SIZE; outgoing++) {
            double total = get_texel(&table, outgoing, y)[0];
            for (int incoming = 0; incoming < SIZE; incoming++)
                total += (1 - get_texel(&table, outgoing, y)[0]) * (1 - get_texel(&table, incoming, y)[0]) /
                         (1 - get_texel(&table, incoming, y)[1]) * 2 * get_texel_center(incoming) / SIZE;
            assert_close(total, 1, 1e-3);
        }
    bake_texture_free(&table);
}

RUN_TESTS(T(smoothest_row_matches_schlick_fresnel), T(roughest_row_matches_closed_form),
          T(split_sum_matches_brute_force_integral_on_every_simd_target), T(gtr_with_gamma_two_matches_ggx),
          T(kulla_conty_conserves_energy))
