#include "light_fixture.h"

/* The ratio of a light's channels encodes its index. */
static void add_light(bake_scene *scene, bake_light light, float intensity) {
    light.intensity = bake_scale(bake_v3(1, 1 + (float)scene->light_count / 65536, 0), intensity);
    scene->lights[scene->light_count++] = light;
}

static uint32_t decode_light_index(bake_vec3 value) {
    return (uint32_t)lround(((double)value.y / value.x - 1) * 65536);
}

static void init_scene(light_fixture *fixture, uint32_t light_capacity) {
    *fixture = (light_fixture){.scene = make_empty_scene()};
    fixture->scene.lights = calloc(light_capacity, sizeof(bake_light));
    add_quad(&fixture->scene, bake_v3(0, 0, 0), bake_v3(1, 0, 0), bake_v3(0, 0, 1), 1, make_gray(0.5));
}

/* Point lights, and spots from narrow to hemispherical, half of them with a range. */
static void build_mixed_lights(light_fixture *fixture, uint32_t count, uint32_t directional_count) {
    init_scene(fixture, count);
    for (uint32_t i = 0; i < count; i++) {
        const bake_vec3 parameters = bake_abs(get_random_vector(3, i));
        const bool is_directional = i >= count - directional_count;
        const float outer_angle = 0.2F + 1.37F * parameters.x;
        add_light(&fixture->scene,
                  (bake_light){.kind = is_directional ? BAKE_DIRECTIONAL_LIGHT
                                       : i % 5        ? BAKE_SPOT_LIGHT
                                                      : BAKE_POINT_LIGHT,
                               .position = bake_scale(get_random_vector(1, i), 4),
                               .direction = bake_add(get_random_vector(2, i), bake_v3(0, i % 3 ? -3 : 0, 0)),
                               .range = i % 2 ? 2 + 4 * parameters.y : 0,
                               .inner_angle = i % 7 ? outer_angle / 2 : outer_angle,
                               .outer_angle = outer_angle},
                  expf(3 * parameters.z));
    }
    build_fixture(fixture);
}

static double compute_irradiance(const light_fixture *fixture, light_sample sample) {
    const bool has_normal = bake_length(fixture->normal) > 0;
    return bake_sum(sample.value) * (has_normal ? fmax(bake_dot(fixture->normal, sample.direction), 0) : 1);
}

static double sum_irradiance(const light_fixture *fixture) {
    double sum = 0;
    for (uint32_t i = 0; i < fixture->lights.punctual_count; i++)
        sum += compute_irradiance(fixture, evaluate_punctual_light(&fixture->lights, i, fixture->origin));
    return sum;
}

static light_sample sample_light(const light_fixture *fixture, float random) {
    return sample_punctual_light(&fixture->lights, fixture->origin, fixture->normal, random);
}

/* A light's reported probability is its irradiance over the sample's value. The counts are compared with that
 * probability raised to `exponent` and renormalized. */
static double compute_selection_p_value(const light_fixture *fixture, double exponent) {
    constexpr uint32_t SAMPLE_COUNT = 100000;
    double values[512] = {}, observed[512] = {}, expected[512] = {}, total = 0, modified_total = 0;
    for (uint32_t i = 0; i < fixture->lights.punctual_count; i++)
        values[decode_light_index(fixture->lights.punctual_lights[i].intensity)] =
            evaluate_punctual_light(&fixture->lights, i, fixture->origin).value.x;
    for (uint32_t i = 0; i < SAMPLE_COUNT; i++) {
        const bake_vec3 value = sample_light(fixture, get_independent_point(i).u).value;
        if (value.x == 0) continue;
        const uint32_t index = decode_light_index(value);
        observed[index]++;
        expected[index] = values[index] / value.x;
    }
    for (int i = 0; i < 512; i++) {
        total += expected[i];
        modified_total += expected[i] = pow(expected[i], exponent);
    }
    for (int i = 0; i < 512; i++) expected[i] *= SAMPLE_COUNT * total / modified_total;
    return compute_histogram_p_value(observed, expected, 512);
}

TEST(selection_matches_its_probabilities) {
    light_fixture fixture;
    build_mixed_lights(&fixture, 400, 3);
    for (uint32_t i = 0; i < 4; i++) {
        set_receiver(&fixture, bake_scale(get_random_vector(4, i), 3), i ? get_random_vector(5, i) : (bake_vec3){});
        assert_distribution_matches(compute_selection_p_value(&fixture, 1));
    }
    assert_distribution_differs(compute_selection_p_value(&fixture, 1.05));
    free_fixture(&fixture);
}

TEST(every_light_that_reaches_the_receiver_can_be_selected) {
    light_fixture fixture;
    build_mixed_lights(&fixture, 400, 0);
    const light_set *lights = &fixture.lights;
    uint32_t lit_count = 0;
    for (uint32_t i = 0; i < 300; i++) {
        set_receiver(&fixture, bake_scale(get_random_vector(4, i), 7), i % 4 ? get_random_vector(5, i) : (bake_vec3){});
        const light_receiver receiver = {fixture.origin, fixture.normal};
        for (uint32_t light = 0; light < lights->punctual_count; light++) {
            const float probability = lights->kernels->compute_probability(&lights->punctual_tree, &receiver, light);
            assert_true(
                probability ==
                get_light_tree_kernels(SIMD_BASELINE)->compute_probability(&lights->punctual_tree, &receiver, light));
            if (compute_irradiance(&fixture, evaluate_punctual_light(lights, light, fixture.origin)) < 1e-7) continue;
            assert_true(probability > 0);
            lit_count++;
        }
    }
    assert_true(lit_count > 5000);
    free_fixture(&fixture);
}

TEST(one_node_of_lights_has_no_variance) {
    for (uint32_t count = 1; count <= LIGHT_NODE_WIDTH; count++) {
        light_fixture fixture;
        build_mixed_lights(&fixture, count, 0);
        for (uint32_t i = 0; i < 200; i++) {
            set_receiver(&fixture, bake_scale(get_random_vector(4, i), 3), get_random_vector(5, i));
            const double expected = sum_irradiance(&fixture);
            assert_close(compute_irradiance(&fixture, sample_light(&fixture, get_independent_point(i).u)), expected,
                         2e-3 * expected);
        }
        free_fixture(&fixture);
    }
}

TEST(stratified_samples_of_100000_lights_converge_to_their_sum) {
    light_fixture fixture;
    init_scene(&fixture, 100000);
    for (uint32_t i = 0; i < 100000; i++) {
        const bake_vec3 position = bake_mul(get_random_vector(1, i), bake_v3(100, 0.5F, 100));
        add_light(&fixture.scene, (bake_light){BAKE_POINT_LIGHT, position}, 1);
    }
    build_fixture(&fixture);
    for (uint32_t i = 0; i < 4; i++) {
        set_receiver(&fixture, bake_v3(20 * (float)i, -2, 7), bake_v3(0, 1, 0));
        double mean = 0;
        for (uint32_t k = 0; k < 4096; k++)
            mean += compute_irradiance(&fixture, sample_light(&fixture, sample_sobol(k, i).u)) / 4096;
        assert_close(mean / sum_irradiance(&fixture), 1, 0.004);
    }
    free_fixture(&fixture);
}

/* The first light has a quarter of the interval [0, 2^-24), which is the step of a random float. */
TEST(probability_below_the_step_of_the_random_number_is_met) {
    light_fixture fixture;
    init_scene(&fixture, 2);
    add_light(&fixture.scene, (bake_light){BAKE_POINT_LIGHT, {0, 2, 0}}, 1);
    add_light(&fixture.scene, (bake_light){BAKE_POINT_LIGHT, {0, 2, 0}}, 0x1p26F);
    build_fixture(&fixture);
    double fraction = 0;
    for (uint32_t i = 0; i < 10000; i++) {
        set_receiver(&fixture, get_random_vector(4, i), bake_v3(0, 1, 0));
        fraction += (decode_light_index(sample_light(&fixture, 0).value) == 0) / 10000.0;
    }
    assert_close(fraction, 0.25, 0.02);
    free_fixture(&fixture);
}

TEST(point_light_keeps_a_minimum_probability_beside_a_directional_light) {
    light_fixture fixture;
    init_scene(&fixture, 2);
    add_light(&fixture.scene, (bake_light){BAKE_POINT_LIGHT, {0, 2, 0}}, 10);
    add_light(&fixture.scene, (bake_light){BAKE_DIRECTIONAL_LIGHT, .direction = {0, -1, 0}}, 100000);
    build_fixture(&fixture);
    set_receiver(&fixture, bake_v3(0, 0, 0), bake_v3(0, 1, 0));
    double point_light_irradiance = 0;
    for (uint32_t i = 0; i < 64; i++) {
        const light_sample sample = sample_light(&fixture, sample_sobol(i, 0).u);
        if (isfinite(sample.distance)) point_light_irradiance += sample.value.x / 64;
    }
    assert_close(point_light_irradiance, 2.5, 1e-4);
    free_fixture(&fixture);
}

TEST(coincident_lights_are_selected_by_power) {
    light_fixture fixture;
    init_scene(&fixture, 100);
    for (uint32_t i = 0; i < 100; i++) add_light(&fixture.scene, (bake_light){BAKE_POINT_LIGHT, {1, 2, 3}}, 1);
    build_fixture(&fixture);
    set_receiver(&fixture, bake_v3(1, 0, 3), bake_v3(0, 1, 0));
    for (uint32_t i = 0; i < 100; i++)
        assert_close(bake_sum(sample_light(&fixture, (float)i / 100).value), sum_irradiance(&fixture), 1e-3);
    set_receiver(&fixture, bake_v3(1, 2, 3), (bake_vec3){});
    assert_close_vec3(sample_light(&fixture, 0.5F).value, make_gray(0), 0);
    free_fixture(&fixture);
}

RUN_TESTS(T(selection_matches_its_probabilities), T(every_light_that_reaches_the_receiver_can_be_selected),
          T(one_node_of_lights_has_no_variance), T(stratified_samples_of_100000_lights_converge_to_their_sum),
          T(probability_below_the_step_of_the_random_number_is_met),
          T(point_light_keeps_a_minimum_probability_beside_a_directional_light),
          T(coincident_lights_are_selected_by_power))
