#include "chi_square.h"

#include "math/scalar.h"
#include "support.h"

constexpr uint32_t ROW_COUNT = 24;
constexpr uint32_t COLUMN_COUNT = 48;
constexpr uint32_t BIN_COUNT = ROW_COUNT * COLUMN_COUNT;
constexpr double MIN_EXPECTED_COUNT = 10;

sample_point get_independent_point(uint32_t index) {
    return (sample_point){convert_to_unit_float(hash_pair(1, index)), convert_to_unit_float(hash_pair(2, index))};
}

double compute_histogram_p_value(const double *observed, const double *expected, size_t bin_count) {
    double statistic = 0, term_count = 0, pooled_observed = 0, pooled_expected = 0;
    for (size_t i = 0; i < bin_count; i++) {
        if (expected[i] < MIN_EXPECTED_COUNT) {
            pooled_observed += observed[i];
            pooled_expected += expected[i];
        } else {
            statistic += pow(observed[i] - expected[i], 2) / expected[i];
            term_count++;
        }
    }
    statistic += pow(pooled_observed - pooled_expected, 2) / fmax(pooled_expected, MIN_EXPECTED_COUNT);
    term_count += pooled_expected >= MIN_EXPECTED_COUNT;
    /* The cube root of the statistic is close to normal (Wilson and Hilferty 1931). */
    const double degrees_of_freedom = fmax(term_count - 1, 1), variance = 2 / (9 * degrees_of_freedom);
    return erfc((cbrt(statistic / degrees_of_freedom) - 1 + variance) / sqrt(2 * variance)) / 2;
}

/* Returns BIN_COUNT for a zero direction. */
static uint32_t find_bin(bake_vec3 direction) {
    if (bake_dot(direction, direction) == 0) return BIN_COUNT;
    assert_close(bake_length(direction), 1, 1e-4);
    const double turns = atan2((double)direction.y, (double)direction.x) / (2 * BAKE_PI) + 1;
    return min_u32((uint32_t)(fmax(direction.z + 1.0, 0) / 2 * ROW_COUNT), ROW_COUNT - 1) * COLUMN_COUNT +
           (uint32_t)(turns * COLUMN_COUNT) % COLUMN_COUNT;
}

/* Integrates the pdf over a bin. Doubles the Sobol points until even independent points would have less variance than
 * the count itself, which resolves discontinuities and peaks. */
static double compute_expected_count(const direction_sampler *sampler, uint32_t bin, uint32_t sample_count,
                                     double observed) {
    const uint32_t row = bin / COLUMN_COUNT, column = bin % COLUMN_COUNT;
    double sum = 0, squared_sum = 0;
    for (uint32_t index = 0, point_count = 128;; point_count *= 2) {
        for (; index < point_count; index++) {
            const sample_point point = sample_sobol(index, bin);
            const bake_vec3 direction =
                sample_uniform_sphere((row + (double)point.u) / ROW_COUNT, (column + (double)point.v) / COLUMN_COUNT);
            const double count =
                sampler->evaluate_pdf(sampler->user, direction) * sample_count * 4 * BAKE_PI / BIN_COUNT;
            sum += count;
            squared_sum += count * count;
        }
        const double mean = sum / point_count, variance = (squared_sum / point_count - mean * mean) / point_count;
        /* An excess of samples may be in a peak that all points have missed so far. */
        const bool has_excess = observed > mean + 3 * sqrt(mean) && point_count < 1U << 13;
        const bool is_resolved = variance <= mean / 2 && point_count >= observed && !has_excess;
        if (is_resolved || point_count == 1U << 16) return mean;
    }
}

double compute_sampler_p_value(const direction_sampler *sampler, uint32_t sample_count) {
    double observed[BIN_COUNT + 1] = {}, expected[BIN_COUNT];
    for (uint32_t i = 0; i < sample_count; i++)
        observed[find_bin(sampler->sample(sampler->user, get_independent_point(i)))]++;
    double expected_total = 0;
    for (uint32_t bin = 0; bin < BIN_COUNT; bin++)
        expected_total += expected[bin] = compute_expected_count(sampler, bin, sample_count, observed[bin]);
    /* Among so many bins the statistic is insensitive to a small error in the normalization, so test that separately.
     */
    const double total_deviation = fabs(sample_count - observed[BIN_COUNT] - expected_total);
    return fmin(compute_histogram_p_value(observed, expected, BIN_COUNT),
                erfc(total_deviation / sqrt(2 * fmax(expected_total, 1))));
}

void check_p_value(double p_value, bool is_match_expected, const char *file, int line) {
    if (is_match_expected ? p_value >= CHI_SQUARE_SIGNIFICANCE : p_value < CHI_SQUARE_SIGNIFICANCE) return;
    print_error("the p-value is %g; expected %s %g\n", p_value, is_match_expected ? "at least" : "less than",
                CHI_SQUARE_SIGNIFICANCE);
    _fail(file, line);
}
