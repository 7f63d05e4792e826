#include "math/distribution.h"
#include "math/sampling.h"
#include "math/trigonometry.h"
#include "support.h"

TEST(sobol_net_has_one_point_per_elementary_interval) {
    for (uint32_t seed = 0; seed < 8; seed++)
        for (uint32_t column_bits = 0; column_bits <= 8; column_bits++) {
            int counts[256] = {};
            for (uint32_t i = 256 * seed; i < 256 * (seed + 1); i++) {
                const sample_point p = sample_sobol(i, seed);
                counts[(int)(p.u * (float)(1 << column_bits)) << (8 - column_bits) |
                       (int)(p.v * (float)(256 >> column_bits))]++;
            }
            for (int stratum = 0; stratum < 256; stratum++) assert_int_equal(counts[stratum], 1);
        }
}

/* Chi-square with 63 degrees of freedom has mean 63 and standard deviation 11. */
TEST(sobol_point_is_uniform_over_seeds) {
    double counts[64] = {}, chi_square = 0;
    for (uint32_t seed = 0; seed < 64000; seed++) {
        const sample_point p = sample_sobol(5, seed);
        counts[(int)(p.u * 8) * 8 + (int)(p.v * 8)]++;
    }
    for (int i = 0; i < 64; i++) chi_square += (counts[i] - 1000) * (counts[i] - 1000) / 1000;
    assert_close(chi_square, 63, 45);
}

TEST(cosine_samples_average_two_thirds_of_the_normal) {
    for (uint32_t n = 0; n < 20; n++) {
        const bake_vec3 normal = n ? sample_fibonacci_sphere(n, 20) : bake_v3(0, 0, -1);
        const bake_mat3 frame = build_orthonormal_frame(normal);
        bake_vec3 sum = {0, 0, 0};
        for (uint32_t i = 0; i < 4096; i++) {
            const bake_vec3 direction = bake_apply(&frame, sample_cosine_hemisphere(sample_sobol(i, n)));
            assert_close(bake_length(direction), 1, 1e-5);
            sum = bake_add_scaled(sum, direction, 1.0F / 4096);
        }
        assert_close_vec3(sum, bake_scale(normal, 2.0F / 3), 3e-4);
    }
}

TEST(trigonometry_in_turns_matches_libm) {
    for (int i = -17000; i <= 17000; i++) {
        const float turns = (float)i / 9973;
        const double cosine = cos(2 * BAKE_PI * turns), sine = sin(2 * BAKE_PI * turns);
        assert_close(cos_turns(turns), cosine, 3e-7);
        assert_close(sin_turns(turns), sine, 6e-7); /* The phase shift by 0.25 adds a rounding error. */
        assert_close(remainder(atan2_turns((float)(3 * sine), (float)(3 * cosine)) - (double)turns, 1), 0, 3e-7);
    }
    assert_true(isfinite(atan2_turns(0, 0)));
}

TEST(distribution_samples_by_weight_and_preserves_stratification) {
    const double weights[] = {1, 1e-9, 700, 2, 1e-9, 1e-9, 40, 257};
    discrete_distribution distribution;
    assert_true(init_distribution(&distribution, 8));
    for (int i = 0; i < 8; i++) add_distribution_entry(&distribution, weights[i]);
    assert_close(finalize_distribution(&distribution), 1000, 1e-6);
    double counts[8] = {}, remapped_sums[8] = {};
    for (int i = 0; i < 10000; i++) {
        float u = ((float)i + 0.5F) / 10000;
        const uint32_t entry = sample_distribution(&distribution, &u);
        counts[entry]++;
        remapped_sums[entry] += u;
    }
    for (int i = 0; i < 8; i++) {
        assert_close(counts[i], 10 * weights[i], 1e-6);
        assert_close(remapped_sums[i], counts[i] / 2, 0.01);
    }
    free_distribution(&distribution);
}

RUN_TESTS(T(trigonometry_in_turns_matches_libm), T(distribution_samples_by_weight_and_preserves_stratification),
          T(sobol_net_has_one_point_per_elementary_interval), T(sobol_point_is_uniform_over_seeds),
          T(cosine_samples_average_two_thirds_of_the_normal))
