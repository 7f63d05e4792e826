/* Adaptive sampling of the per-vertex bakes. Every scene is gray, so the color channels can hold different skies. */
#include <bake/prt.h>
#include <bake/wavelet.h>

#include "support.h"

constexpr float PI = (float)BAKE_PI;
constexpr int SKY_COUNT = 2;
constexpr int MAX_VERTEX_COUNT = 1024;

typedef enum baker_kind { DIFFUSE_PRT, GLOSSY_PRT, WAVELET } baker_kind;

typedef struct bake_settings {
    baker_kind kind;
    uint32_t bounce_limit, sample_count, max_sample_count, seed;
    float noise;
} bake_settings;

/* Irradiance / pi under the six skies 1 + x, 1 + y, 1 + z, 1 - x, 1 - y and 1 - z. */
typedef struct relit_mesh {
    uint32_t vertex_count;
    bake_vec3 colors[SKY_COUNT][MAX_VERTEX_COUNT];
} relit_mesh;

static bake_vec3 evaluate_opposite_radiance(bake_vec3 direction) {
    return evaluate_linear_radiance(bake_scale(direction, -1));
}

static bake_environment make_sky(int index) {
    return make_environment(32, index ? evaluate_opposite_radiance : evaluate_linear_radiance);
}

static void bake_and_relight_prt(const bake_scene *scene, bake_settings settings, const bake_run *run,
                                 relit_mesh *out) {
    bake_prt_options options = bake_prt_default_options();
    options.is_glossy = settings.kind == GLOSSY_PRT;
    options.band_count = options.is_glossy ? 5 : 3;
    options.bounce_limit = settings.bounce_limit;
    options.sample_count = settings.sample_count;
    options.seed = settings.seed;
    if (settings.noise > 0) options.noise = settings.noise;
    if (settings.max_sample_count) options.max_sample_count = settings.max_sample_count;
    bake_prt prt;
    assert_ok(bake_prt_from_scene(scene, &options, run, &prt, nullptr));
    assert_in_range(out->vertex_count = prt.surface.vertex_count, 1, MAX_VERTEX_COUNT);
    for (int i = 0; i < SKY_COUNT; i++) {
        bake_environment environment = make_sky(i);
        bake_sh light;
        assert_ok(bake_sh_project(&environment, options.band_count, nullptr, &light, nullptr));
        assert_ok(bake_prt_relight_all(&prt, &light, out->colors[i], nullptr));
        bake_environment_free(&environment);
    }
    bake_prt_free(&prt);
}

static void bake_and_relight_wavelet(const bake_scene *scene, bake_settings settings, const bake_run *run,
                                     relit_mesh *out) {
    bake_wavelet_options options = bake_wavelet_default_options();
    options.size = 16;
    options.error = 0;
    options.bounce_limit = settings.bounce_limit;
    options.sample_count = settings.sample_count;
    options.seed = settings.seed;
    if (settings.noise > 0) options.noise = settings.noise;
    if (settings.max_sample_count) options.max_sample_count = settings.max_sample_count;
    bake_wavelet wavelet;
    assert_ok(bake_wavelet_from_scene(scene, &options, run, &wavelet, nullptr));
    assert_in_range(out->vertex_count = wavelet.surface.vertex_count, 1, MAX_VERTEX_COUNT);
    for (int i = 0; i < SKY_COUNT; i++) {
        bake_environment environment = make_sky(i);
        bake_wavelet_sky *sky;
        bake_wavelet_light light;
        assert_ok(bake_wavelet_sky_create(&environment, options.size, nullptr, &sky, nullptr));
        assert_ok(bake_wavelet_light_from_sky(sky, nullptr, UINT32_MAX, &light, nullptr));
        assert_ok(bake_wavelet_relight(&wavelet, &light, nullptr, out->colors[i], nullptr));
        free(light.terms);
        bake_wavelet_sky_free(sky);
        bake_environment_free(&environment);
    }
    bake_wavelet_free(&wavelet);
}

static void bake_and_relight(const bake_scene *scene, bake_settings settings, const bake_run *run, relit_mesh *out) {
    (settings.kind == WAVELET ? bake_and_relight_wavelet : bake_and_relight_prt)(scene, settings, run, out);
}

/* Opposite skies add up to twice a uniform one. */
static double get_uniform_irradiance(const relit_mesh *mesh, uint32_t vertex) {
    return bake_sum(bake_add(mesh->colors[0][vertex], mesh->colors[1][vertex])) / 6;
}

/* Bakes with two seeds, and returns the noise by its definition. Adds both bakes to `stats`. */
static double measure_noise(const bake_scene *scene, bake_settings settings, bake_noise_stats *stats) {
    static relit_mesh meshes[2];
    for (settings.seed = 0; settings.seed < 2; settings.seed++)
        bake_and_relight(scene, settings, &(bake_run){.noise_stats = stats}, &meshes[settings.seed]);
    double sum = 0;
    for (uint32_t v = 0; v < meshes[0].vertex_count; v++) {
        const double reference =
            fmax((get_uniform_irradiance(&meshes[0], v) + get_uniform_irradiance(&meshes[1], v)) / 2, 0.02);
        for (int i = 0; i < SKY_COUNT; i++) {
            const bake_vec3 difference = bake_sub(meshes[0].colors[i][v], meshes[1].colors[i][v]);
            sum += bake_dot(difference, difference) / (2 * 6 * reference * reference);
        }
    }
    return sqrt(sum / meshes[0].vertex_count);
}

static void check_reported_noise(const bake_scene *scene, bake_settings settings) {
    bake_noise_stats stats = {};
    const double measured = measure_noise(scene, settings, &stats);
    assert_close(bake_noise_rms(&stats) / measured, 1, 0.25);
}

/* Three spheres above a floor. */
static bake_scene make_open_scene(void) {
    bake_scene scene = make_empty_scene();
    add_quad(&scene, bake_v3(-2, 0, 2), bake_v3(4, 0, 0), bake_v3(0, 0, -4), 13, make_gray(0.7));
    const bake_vec3 centers[] = {{-0.8F, 0.8F, 0}, {0.7F, 0.9F, 0.6F}, {0.4F, 1.5F, -0.8F}};
    for (int i = 0; i < 3; i++) add_sphere(&scene, centers[i], 0.6F, PI, 7, false, make_gray(0.7));
    return scene;
}

/* A room of 4 x 2.5 x 4 with a pillar. The upper 0.7 of one wall is open. */
static bake_scene make_room_scene(void) {
    bake_scene scene = make_empty_scene();
    const bake_vec3 gray = make_gray(0.6), x = {4, 0, 0}, y = {0, 2.5F, 0}, z = {0, 0, 4}, origin = {0, 0, 0};
    add_quad(&scene, origin, z, x, 8, gray);
    add_quad(&scene, y, x, z, 8, gray);
    add_quad(&scene, origin, y, z, 8, gray);
    add_quad(&scene, x, z, y, 8, gray);
    add_quad(&scene, origin, x, y, 8, gray);
    add_quad(&scene, z, bake_v3(0, 1.8F, 0), x, 8, gray);
    add_box(&scene, bake_v3(1.1F, 0, 2.1F), bake_v3(1.4F, 2.5F, 2.4F), 1, false, gray);
    return scene;
}

TEST(reported_noise_matches_the_spread_over_seeds_on_an_open_mesh) {
    bake_scene scene = make_open_scene();
    for (baker_kind kind = DIFFUSE_PRT; kind <= WAVELET; kind++)
        check_reported_noise(&scene, (bake_settings){.kind = kind, .bounce_limit = 3, .noise = 0.02F});
    bake_scene_free(&scene);
}

TEST(reported_noise_matches_the_spread_over_seeds_in_a_room) {
    bake_scene scene = make_room_scene();
    for (baker_kind kind = DIFFUSE_PRT; kind <= GLOSSY_PRT; kind++)
        check_reported_noise(&scene,
                             (bake_settings){.kind = kind, .bounce_limit = 4, .noise = 0.1F, .max_sample_count = 512});
    /* A round of more than one batch. */
    check_reported_noise(&scene, (bake_settings){.kind = DIFFUSE_PRT, .bounce_limit = 2, .sample_count = 1100});
    check_reported_noise(&scene, (bake_settings){.kind = WAVELET, .bounce_limit = 4});
    bake_scene_free(&scene);
}

TEST(sampling_meets_the_noise_target_unless_it_is_capped) {
    bake_scene scene = make_room_scene();
    bake_settings settings = {.kind = DIFFUSE_PRT, .bounce_limit = 1, .noise = 0.1F, .max_sample_count = 65536};
    bake_noise_stats stats = {}, capped_stats = {};
    assert_close(measure_noise(&scene, settings, &stats), 0.085, 0.015);
    assert_int_equal(stats.capped_count, 0);
    settings.max_sample_count = 50;
    assert_true(measure_noise(&scene, settings, &capped_stats) > 0.2);
    assert_int_equal(capped_stats.sample_count, 50 * capped_stats.receiver_count);
    assert_true(capped_stats.capped_count > capped_stats.receiver_count / 2);
    bake_scene_free(&scene);
}

/* Inside a sphere, every point sees the same fraction of the sky: the fraction of the area that is open. */
TEST(small_opening_is_found_without_bias) {
    constexpr float OPEN_FRACTION = 0.0004F;
    constexpr uint32_t RING_COUNT = 22;
    bake_scene scene = make_empty_scene();
    add_sphere(&scene, make_gray(0), 1, acosf(2 * OPEN_FRACTION - 1), RING_COUNT, true, make_gray(0.5));
    static relit_mesh mesh;
    bake_and_relight(&scene, (bake_settings){.kind = DIFFUSE_PRT}, nullptr, &mesh);
    const uint32_t count = mesh.vertex_count - 3 * 2 * RING_COUNT; /* The mesh is too coarse at the rim. */
    double mean = 0, black_fraction = 0;
    for (uint32_t v = 0; v < count; v++) {
        mean += get_uniform_irradiance(&mesh, v) / count;
        black_fraction += (get_uniform_irradiance(&mesh, v) == 0) / (double)count;
    }
    assert_true(black_fraction < 0.02); /* 1024 undirected paths would miss the opening at 66% of the vertices. */
    assert_close(mean / OPEN_FRACTION, 1, 0.07);
    bake_scene_free(&scene);
}

/* With a fraction f of a sphere open, every point gets f directly and f albedo (1 - f) from one bounce. Without
 * directed rays, 4 paths would leave nearly every vertex black. Russian roulette ends half of the batches here, after
 * their rays to the opening. */
TEST(rays_through_a_window_light_a_room_with_few_paths) {
    constexpr float OPEN_FRACTION = 0.004F;
    constexpr uint32_t RING_COUNT = 22;
    constexpr uint32_t SEED_COUNT = 8;
    bake_scene scene = make_empty_scene();
    add_sphere(&scene, make_gray(0), 1, acosf(2 * OPEN_FRACTION - 1), RING_COUNT, true, make_gray(0.04));
    double means[2] = {}, black_fraction = 0;
    for (uint32_t run = 0; run < 2 * SEED_COUNT; run++) {
        static relit_mesh mesh;
        bake_and_relight(
            &scene, (bake_settings){.kind = DIFFUSE_PRT, .bounce_limit = run % 2, .sample_count = 4, .seed = run / 2},
            nullptr, &mesh);
        const uint32_t count = mesh.vertex_count - 3 * 2 * RING_COUNT; /* The mesh is too coarse at the rim. */
        for (uint32_t v = 0; v < count; v++) {
            means[run % 2] += get_uniform_irradiance(&mesh, v) / ((double)OPEN_FRACTION * SEED_COUNT * count);
            black_fraction += run == 0 && get_uniform_irradiance(&mesh, v) == 0 ? 1.0 / count : 0;
        }
    }
    assert_close(black_fraction, 0, 0.9); /* 0.98 without directed rays. */
    assert_close(means[0], 1, 0.05);
    assert_close((means[1] - means[0]) / 0.04, 1, 0.12);
    bake_scene_free(&scene);
}

/* Stopping at a low estimated error favors some outcomes, most of all with few paths. With a fraction f of a sphere
 * open, one bounce gives f (1 + albedo (1 - f)) at every point. */
TEST(stopping_early_keeps_the_mean) {
    constexpr uint32_t RING_COUNT = 22;
    bake_scene scene = make_empty_scene();
    add_sphere(&scene, make_gray(0), 1, acosf(2 * 0.1F - 1), RING_COUNT, true, make_gray(0.8));
    static relit_mesh mesh;
    bake_noise_stats stats = {};
    bake_and_relight(&scene, (bake_settings){.kind = DIFFUSE_PRT, .bounce_limit = 1, .noise = 0.05F},
                     &(bake_run){.noise_stats = &stats}, &mesh);
    const uint32_t count = mesh.vertex_count - 2 * RING_COUNT; /* Boundary normals are biased. */
    double mean = 0;
    for (uint32_t v = 0; v < count; v++) mean += get_uniform_irradiance(&mesh, v) / count;
    assert_close(mean / (0.1 * (1 + 0.8 * 0.9)), 1, 0.01);
    assert_int_equal(stats.capped_count, 0);
    bake_scene_free(&scene);
}

TEST(adaptive_result_and_statistics_do_not_depend_on_the_thread_count) {
    bake_scene scene = make_open_scene();
    for (baker_kind kind = DIFFUSE_PRT; kind <= WAVELET; kind++) {
        static relit_mesh meshes[2];
        bake_noise_stats stats[2] = {};
        for (uint32_t i = 0; i < 2; i++)
            bake_and_relight(&scene, (bake_settings){.kind = kind, .bounce_limit = 2, .noise = 0.08F},
                             &(bake_run){.thread_count = 1 + 4 * i, .noise_stats = &stats[i]}, &meshes[i]);
        assert_memory_equal(&meshes[0], &meshes[1], sizeof meshes[0]);
        assert_memory_equal(&stats[0], &stats[1], sizeof stats[0]);
        assert_int_equal(stats[0].receiver_count, meshes[0].vertex_count);
    }
    bake_scene_free(&scene);
}

RUN_TESTS(T(reported_noise_matches_the_spread_over_seeds_on_an_open_mesh),
          T(reported_noise_matches_the_spread_over_seeds_in_a_room),
          T(sampling_meets_the_noise_target_unless_it_is_capped), T(small_opening_is_found_without_bias),
          T(rays_through_a_window_light_a_room_with_few_paths), T(stopping_early_keeps_the_mean),
          T(adaptive_result_and_statistics_do_not_depend_on_the_thread_count))
