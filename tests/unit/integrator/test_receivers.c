/* Most scenes here are an integrating sphere with a small opening. Every point of its wall sees the opening with the
 * same form factor f, and reflected light spreads evenly, so each bounce multiplies the light by albedo x (1 - f). */
#include "core/parallel.h"
#include "integrator/guide_search.h"
#include "integrator/receiver_lighting.h"
#include "support.h"

constexpr double OPENING_ANGLE = 0.09;
constexpr double ALBEDO = 0.7;
constexpr uint32_t RECEIVER_COUNT = 48;

static const bake_box unit_box = {{-1, -1, -1}, {1, 1, 1}};

typedef struct fixture {
    bake_scene scene;
    bake_environment sky;
    path_integrator integrator;
    ray normal_rays[RECEIVER_COUNT];
} fixture;

static void init_fixture(fixture *state, const bake_light *sun, uint32_t bounce_limit) {
    state->sky = make_environment(1, evaluate_white_radiance);
    assert_ok(init_integrator(&state->integrator, &state->scene, unit_box, bounce_limit,
                              &(bake_lighting){.sky = sun ? nullptr : &state->sky, .sun = sun}, nullptr, nullptr));
}

static void free_fixture(fixture *state) {
    free_integrator(&state->integrator);
    bake_environment_free(&state->sky);
    bake_scene_free(&state->scene);
}

static void set_receiver(fixture *state, uint32_t index, bake_vec3 position, bake_vec3 normal) {
    state->normal_rays[index] = make_ray(transform_to_tracer_space(state->integrator.scene.tracer, position), normal);
}

/* The receivers are on the wall, away from the opening and from the patch of sun below it. */
static void init_sphere(fixture *state, const bake_light *sun, uint32_t bounce_limit) {
    state->scene = make_empty_scene();
    add_sphere(&state->scene, make_gray(0), 1, (float)(BAKE_PI - OPENING_ANGLE), 32, true, make_gray(ALBEDO));
    init_fixture(state, sun, bounce_limit);
    for (uint32_t i = 0; i < RECEIVER_COUNT; i++) {
        const bake_vec3 spiral = sample_fibonacci_sphere(i + RECEIVER_COUNT / 2, 2 * RECEIVER_COUNT),
                        direction = {spiral.x, spiral.z, spiral.y};
        set_receiver(state, i, bake_scale(direction, 0.997F), bake_scale(direction, -1));
    }
}

static double sum_bounces(uint32_t bounce_limit) {
    const double ratio = ALBEDO * (1 + cos(OPENING_ANGLE)) / 2;
    return (1 - pow(ratio, bounce_limit + 1.0)) / (1 - ratio);
}

static double get_sky_irradiance(uint32_t bounce_limit) {
    return (1 - cos(OPENING_ANGLE)) / 2 * sum_bounces(bounce_limit);
}

typedef struct measurement {
    bake_vec3 colors[RECEIVER_COUNT];
    double values[RECEIVER_COUNT], mean, reported_noise, path_count;
} measurement;

static measurement measure_receivers(const fixture *state, sample_budget budget, uint32_t seed, bake_run run) {
    bake_noise_stats stats = {};
    run.noise_stats = &stats;
    receiver_lighting *lighting = malloc(sizeof *lighting);
    assert_ok(init_receiver_lighting(&state->integrator,
                                     (receiver_set){.normal_rays = state->normal_rays, .count = RECEIVER_COUNT},
                                     &budget, seed, &run, lighting, nullptr));
    const receiver_sampling sampling = {.budget = budget, .variance_scale = 1, .run = &run};
    measurement result = {};
    for (uint32_t i = 0; i < RECEIVER_COUNT; i++) {
        const receiver target = {.normal_rays = &state->normal_rays[i], .point_count = 1};
        result.colors[i] =
            estimate_receiver(&lighting->integrator, &target, &sampling, hash_pair(seed, i), lighting->batches).value;
        result.values[i] = bake_sum(result.colors[i]) / 3;
        result.mean += result.values[i] / RECEIVER_COUNT;
    }
    free_receiver_lighting(lighting);
    free(lighting);
    result.reported_noise = bake_noise_rms(&stats);
    result.path_count = (double)stats.sample_count / RECEIVER_COUNT;
    return result;
}

static sample_budget make_budget(float noise) {
    return (sample_budget){.noise = noise, .max_sample_count = 65536, .min_round_size = 256};
}

static double compute_rms_error(const measurement *result, double expected) {
    double sum = 0;
    for (uint32_t i = 0; i < RECEIVER_COUNT; i++) sum += pow(result->values[i] / expected - 1, 2) / RECEIVER_COUNT;
    return sqrt(sum);
}

/* Undirected, 1000 paths would find the opening twice. */
TEST(sky_through_a_small_opening_matches_the_series_with_few_paths) {
    const uint32_t bounce_limits[] = {0, 1, 3, BAKE_BOUNCES_CONVERGED};
    for (size_t i = 0; i < sizeof bounce_limits / sizeof *bounce_limits; i++) {
        fixture state;
        init_sphere(&state, nullptr, bounce_limits[i]);
        const measurement result = measure_receivers(&state, make_budget(0.015F), 1, (bake_run){});
        assert_close(result.mean / get_sky_irradiance(bounce_limits[i]), 1, 0.015);
        assert_close(compute_rms_error(&result, get_sky_irradiance(bounce_limits[i])), 0, 0.025);
        assert_close(result.path_count, 0, 8000);
        free_fixture(&state);
    }
}

/* The flux pi sin^2(angle) is reflected once, and then spread over the area 4 pi. */
static void check_patch_of_sun(uint32_t bounce_limit) {
    fixture state;
    init_sphere(&state, &(bake_light){.direction = {0, -1, 0}, .intensity = {1, 1, 1}}, bounce_limit);
    const double expected = ALBEDO * pow(sin(OPENING_ANGLE), 2) / (4 * BAKE_PI) * sum_bounces(bounce_limit - 1);
    const measurement result = measure_receivers(&state, make_budget(0.015F), 1, (bake_run){});
    assert_close(result.mean / expected, 1, 0.015);
    assert_close(compute_rms_error(&result, expected), 0, 0.03);
    assert_close(result.path_count, 0, 8000);
    free_fixture(&state);
}

TEST(patch_of_sun_matches_the_series_with_few_paths) {
    check_patch_of_sun(2);
    check_patch_of_sun(BAKE_BOUNCES_CONVERGED);
}

/* A courtyard of pillars, under a sky and a sun. The receivers are probes. */
static void init_courtyard(fixture *state) {
    state->scene = make_empty_scene();
    add_quad(&state->scene, bake_v3(-3, -1, 3), bake_v3(6, 0, 0), bake_v3(0, 0, -6), 1, make_gray(0.6));
    add_quad(&state->scene, bake_v3(-1.5F, 0.5F, 1.5F), bake_v3(3, 0, 0), bake_v3(0, 0, -3), 1, make_gray(0.6));
    for (int i = 0; i < 8; i++) {
        const bake_vec3 corner = {1.3F * cosf(0.8F * (float)i), -1, 1.3F * sinf(0.8F * (float)i)};
        add_box(&state->scene, corner, bake_add(corner, bake_v3(0.4F, 1.5F, 0.4F)), 1, false,
                make_gray(0.3 + 0.07 * i));
    }
    state->sky = make_high_contrast_environment(16);
    assert_ok(
        init_integrator(&state->integrator, &state->scene, unit_box, BAKE_BOUNCES_CONVERGED,
                        &(bake_lighting){.sky = &state->sky,
                                         .sun = &(bake_light){.direction = {1, -0.7F, 0.2F}, .intensity = {9, 9, 9}}},
                        nullptr, nullptr));
    for (uint32_t i = 0; i < RECEIVER_COUNT; i++)
        set_receiver(state, i, bake_add_scaled(bake_v3(0, -0.25F, 0), sample_fibonacci_sphere(i, RECEIVER_COUNT), 0.6F),
                     make_gray(0));
}

/* Returns the true noise over the reported one, and sets `noise` to the true one. */
static double compare_noise(const fixture *state, sample_budget budget, double *noise) {
    constexpr int SEED_COUNT = 4;
    measurement results[SEED_COUNT];
    double reported_variance = 0, variance = 0;
    for (uint32_t seed = 0; seed < SEED_COUNT; seed++) {
        results[seed] = measure_receivers(state, budget, seed, (bake_run){});
        reported_variance += pow(results[seed].reported_noise, 2) / SEED_COUNT;
    }
    for (uint32_t i = 0; i < RECEIVER_COUNT; i++) {
        bake_vec3 mean = {0, 0, 0};
        for (int seed = 0; seed < SEED_COUNT; seed++)
            mean = bake_add_scaled(mean, results[seed].colors[i], 1.0F / SEED_COUNT);
        for (int seed = 0; seed < SEED_COUNT; seed++) {
            const bake_vec3 error = bake_scale(bake_sub(results[seed].colors[i], mean), 3 / bake_sum(mean));
            variance += bake_dot(error, error) / (3 * (SEED_COUNT - 1) * RECEIVER_COUNT);
        }
    }
    *noise = sqrt(variance);
    return sqrt(variance / reported_variance);
}

TEST(reported_noise_is_the_spread_over_seeds_and_meets_the_target) {
    for (int is_sphere = 0; is_sphere < 2; is_sphere++) {
        fixture state;
        if (is_sphere)
            init_sphere(&state, nullptr, BAKE_BOUNCES_CONVERGED);
        else
            init_courtyard(&state);
        double noise;
        assert_close(compare_noise(&state, make_budget(0.02F), &noise), 1, 0.3);
        assert_close(noise, 0.014, 0.008);
        assert_close(compare_noise(&state, (sample_budget){.sample_count = 512, .noise = 1}, &noise), 1, 0.3);
        free_fixture(&state);
    }
}

TEST(cached_light_matches_path_tracing) {
    fixture state;
    init_courtyard(&state);
    const measurement result = measure_receivers(&state, make_budget(0.01F), 1, (bake_run){});
    path_batch *paths = malloc(sizeof *paths);
    double error_sum = 0, squared_error_sum = 0;
    for (uint32_t i = 0; i < RECEIVER_COUNT; i++) {
        const receiver target = {.normal_rays = &state.normal_rays[i], .point_count = 1};
        const receiver_sampling sampling = {.budget = {.sample_count = 16384, .noise = 1}, .variance_scale = 1};
        const double error =
            result.values[i] /
                (bake_sum(estimate_receiver(&state.integrator, &target, &sampling, i, paths).value) / 3) -
            1;
        error_sum += error;
        squared_error_sum += error * error;
    }
    assert_close(error_sum / RECEIVER_COUNT, 0, 0.007);
    assert_close(sqrt(squared_error_sum / RECEIVER_COUNT), 0, 0.02);
    free(paths);
    free_fixture(&state);
}

/* The walls have no thickness and are not aligned with the cache's cells, and the floor continues beneath them. */
TEST(sealed_room_on_a_lit_floor_stays_black) {
    fixture state = {.scene = make_empty_scene()};
    add_box(&state.scene, bake_v3(-0.6F, -1.1F, -0.6F), make_gray(0.6), 1, true, make_gray(0.8));
    for (uint32_t i = 0; i < 6; i++) state.scene.instances[i].axes = bake_turn_about_y(0.5F);
    add_quad(&state.scene, bake_v3(-3, -1, 3), bake_v3(6, 0, 0), bake_v3(0, 0, -6), 1, make_gray(0.8));
    init_fixture(&state, nullptr, BAKE_BOUNCES_CONVERGED);
    for (uint32_t i = 0; i < RECEIVER_COUNT; i++) {
        const float radius = i % 8 ? 1 : 0.55F;
        set_receiver(&state, i, bake_v3(radius * cosf((float)i), -0.9F + 0.02F * (float)i, radius * sinf((float)i)),
                     make_gray(0));
    }
    const measurement result = measure_receivers(&state, make_budget(0.01F), 1, (bake_run){});
    for (uint32_t i = 0; i < RECEIVER_COUNT; i++) assert_close(result.values[i], i % 8 ? 0.75 : 0, i % 8 ? 0.2 : 1e-6);
    free_fixture(&state);
}

TEST(result_is_independent_of_threads_and_of_the_preparation) {
    fixture state;
    init_courtyard(&state);
    bake_bytes preparation = {};
    const measurement expected = measure_receivers(&state, make_budget(0.03F), 1, (bake_run){.thread_count = 1});
    for (int i = 0; i < 2; i++) {
        const measurement result = measure_receivers(&state, make_budget(0.03F), 1,
                                                     (bake_run){.thread_count = 5, .shard.preparation = &preparation});
        assert_memory_equal(&result, &expected, sizeof result);
        assert_true(preparation.size > 0);
    }
    free(preparation.data);
    free_fixture(&state);
}

/* Returns the mean and the variance of single paths toward the wall. */
static void trace_wall_paths(const fixture *state, double *mean, double *variance) {
    constexpr int BATCH_COUNT = 48;
    path_batch *paths = malloc(sizeof *paths);
    double sum = 0, squared_sum = 0;
    for (uint32_t seed = 0; seed < BATCH_COUNT; seed++) {
        bake_vec3 radiance[PATH_BATCH_SIZE];
        paths->count = PATH_BATCH_SIZE;
        for (uint32_t i = 0; i < PATH_BATCH_SIZE; i++) {
            paths->rays[i] = make_ray(make_gray(0), bake_scale(state->normal_rays[i % RECEIVER_COUNT].direction, -1));
            paths->pdfs[i] = INFINITY;
            paths->normals[i] = make_gray(0);
        }
        estimate_radiance(&state->integrator, paths, false, seed, radiance);
        for (uint32_t i = 0; i < PATH_BATCH_SIZE; i++) {
            sum += radiance[i].x;
            squared_sum += radiance[i].x * radiance[i].x;
        }
    }
    free(paths);
    *mean = sum / (BATCH_COUNT * PATH_BATCH_SIZE);
    *variance = squared_sum / (BATCH_COUNT * PATH_BATCH_SIZE) - *mean * *mean;
}

TEST(portals_reduce_the_variance_of_paths_without_bias) {
    fixture state;
    init_sphere(&state, nullptr, BAKE_BOUNCES_CONVERGED);
    double mean, variance, undirected_variance;
    trace_wall_paths(&state, &mean, &undirected_variance);
    guide_set guides;
    path_batch *batches = calloc(get_worker_count(nullptr), sizeof *batches);
    assert_ok(find_guides(&state.integrator, (receiver_set){.normal_rays = state.normal_rays, .count = RECEIVER_COUNT},
                          65536, batches, nullptr, &guides, nullptr));
    state.integrator.guides = &guides;
    trace_wall_paths(&state, &mean, &variance);
    assert_close(mean / (ALBEDO * get_sky_irradiance(BAKE_BOUNCES_CONVERGED)), 1, 0.025);
    assert_close(variance / undirected_variance, 0, 0.1);
    free(batches);
    free_fixture(&state);
}

/* A punctual light of 1 cd at distance d gives a probe 1 / (4 pi d^2), and at the center of a ball of radius R, 3 / (4
 * pi R^2).
 */
TEST(point_light_inside_a_probes_ball_is_averaged_over_it) {
    const float distances[] = {1e-4F, 0.5F, 0.8F}, expected[] = {3 / 0.25F, 1 / 0.25F, 1 / 0.64F};
    fixture state = {.scene = make_empty_scene()};
    add_quad(&state.scene, make_gray(900), bake_v3(1, 0, 0), bake_v3(0, 1, 0), 1, make_gray(1));
    init_fixture(&state, &(bake_light){BAKE_POINT_LIGHT, .intensity = {1, 1, 1}}, 0);
    path_batch *paths = malloc(sizeof *paths);
    for (int i = 0; i < 3; i++) {
        set_receiver(&state, 0, bake_v3(distances[i], 0, 0), make_gray(0));
        const receiver target = {.normal_rays = state.normal_rays,
                                 .point_count = 1,
                                 .radius = 0.5F * get_tracer_scale(state.integrator.scene.tracer)};
        assert_close(sample_receiver_term(&state.integrator, &target, TERM_PUNCTUAL_LIGHTS, 1, 0, paths).value.x * 4 *
                         BAKE_PI / expected[i],
                     1, 1e-3);
    }
    free(paths);
    free_fixture(&state);
}

RUN_TESTS(T(sky_through_a_small_opening_matches_the_series_with_few_paths),
          T(patch_of_sun_matches_the_series_with_few_paths),
          T(reported_noise_is_the_spread_over_seeds_and_meets_the_target), T(cached_light_matches_path_tracing),
          T(sealed_room_on_a_lit_floor_stays_black), T(result_is_independent_of_threads_and_of_the_preparation),
          T(portals_reduce_the_variance_of_paths_without_bias), T(point_light_inside_a_probes_ball_is_averaged_over_it))
