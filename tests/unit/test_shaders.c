/* Runs the files of shaders/ on OpenGL and compares them with the CPU evaluators. */
#include <bake/cube.h>
#include <bake/prefilter.h>
#include <bake/prt.h>
#include <bake/sdf.h>
#include <bake/table.h>

#include "math/sampling.h"
#include "support.h"
#include "view/gl_headless.h"
#include "view/gl_program.h"
#include "view/gl_storage.h"
#include "view/gl_uniforms.h"

#include <stdio.h>
#include <string.h>

constexpr int QUERY_COUNT = 200;

/* Query i has a direction `d` and a scalar `t` in [0, 1]. */
static bake_vec3 get_query_direction(uint32_t i) {
    return sample_fibonacci_sphere(i, QUERY_COUNT);
}

static float get_query_scalar(uint32_t i) {
    return (float)(i * 37 % QUERY_COUNT) / (QUERY_COUNT - 1);
}

static GLuint create_query_program(const char *declarations, const char *expression) {
    static bool has_context;
    if (!has_context) gl_create_headless_context();
    has_context = true;
    char source[2048];
    snprintf(source, sizeof source,
             "%s\nuniform vec4 queries[%d]; out vec4 color;\n"
             "void main() { int i = int(gl_FragCoord.x); vec3 d = queries[i].xyz; float t = queries[i].w;\n"
             "color = vec4(%s, 1.0); }",
             declarations, QUERY_COUNT, expression);
    const GLuint program = gl_create_program(
        "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }", source);
    glUseProgram(program);
    float queries[QUERY_COUNT][4];
    for (uint32_t i = 0; i < QUERY_COUNT; i++)
        memcpy(queries[i],
               (float[]){get_query_direction(i).x, get_query_direction(i).y, get_query_direction(i).z,
                         get_query_scalar(i)},
               sizeof queries[i]);
    glUniform4fv(glGetUniformLocation(program, "queries"), QUERY_COUNT, queries[0]);
    return program;
}

static const bake_vec3 *run_program(void) {
    static gl_render_target target;
    static bake_vec3 results[QUERY_COUNT];
    GLuint vertex_array;
    glGenVertexArrays(1, &vertex_array);
    glBindVertexArray(vertex_array);
    gl_bind_render_target(&target, QUERY_COUNT, 1, GL_RGBA32F, 0);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glReadPixels(0, 0, QUERY_COUNT, 1, GL_RGB, GL_FLOAT, results);
    assert_int_equal(glGetError(), GL_NO_ERROR);
    return results;
}

static gl_texture upload_texture(const bake_texture *texture) {
    gl_texture uploaded = {};
    gl_upload_texture(&uploaded, texture);
    return uploaded;
}

static gl_texture upload_array(const bake_vec3 *values, size_t count) {
    gl_texture uploaded = {};
    gl_upload_array(&uploaded, values, 3, count);
    return uploaded;
}

static bake_sh make_high_contrast_sh(uint32_t band_count) {
    bake_environment environment = make_high_contrast_environment(256);
    bake_sh light;
    assert_ok(bake_sh_project(&environment, band_count, nullptr, &light, nullptr));
    bake_environment_free(&environment);
    return light;
}

TEST(sh_irradiance) {
    bake_sh sh = make_high_contrast_sh(7);
    const GLuint program = create_query_program("#define BAKE_SH_BANDS 7\n#include \"sh.glsl\"\nuniform vec3 sh[49];",
                                                "bake_sh_irradiance(sh, d)");
    gl_set_vec3(program, "sh", sh.coefficients, 49);
    const bake_vec3 *results = run_program();
    bake_sh_convolve_cosine(&sh);
    for (uint32_t i = 0; i < QUERY_COUNT; i++)
        assert_close_vec3(results[i], bake_max(bake_sh_evaluate(&sh, get_query_direction(i)), make_gray(0)), 1e-4);
}

TEST(glossy_lobe) {
    bake_sh sh = make_high_contrast_sh(5);
    sh.coefficients[0] = bake_scale(sh.coefficients[0], 4);
    const GLuint program = create_query_program("#define BAKE_SH_BANDS 5\n#include \"sh.glsl\"\n#include "
                                                "\"prt.glsl\"\n#include \"glossy.glsl\"\nuniform vec3 sh[25];",
                                                "bake_glossy_reflect(sh, vec3(0.6, 0.8, 0.0), d, t)");
    gl_set_vec3(program, "sh", sh.coefficients, 25);
    const bake_vec3 *results = run_program();
    for (uint32_t i = 0; i < QUERY_COUNT; i++)
        assert_close_vec3(results[i],
                          bake_glossy_reflect(&sh, bake_v3(0.6F, 0.8F, 0), get_query_direction(i), get_query_scalar(i)),
                          2e-3 * bake_largest(sh.coefficients[0]));
}

TEST(prefiltered_cube_on_each_curve) {
    bake_environment environment = make_high_contrast_environment(64);
    for (bake_roughness_curve curve = 0; curve <= BAKE_CURVE_LOGARITHMIC; curve++) {
        const bake_prefilter_options options = {.size = 16, .level_count = 4, .curve = curve};
        bake_texture cube;
        assert_ok(bake_prefilter(&environment, &options, nullptr, &cube, nullptr));
        const GLuint program =
            create_query_program("#include \"prefiltered.glsl\"\nuniform samplerCube cube; uniform int curve;",
                                 "bake_prefiltered(cube, 4, curve, d, t)");
        gl_bind_texture(program, "cube", 0, upload_texture(&cube));
        gl_set_int(program, "curve", curve);
        const bake_vec3 *results = run_program();
        for (uint32_t i = 0; i < QUERY_COUNT; i++) {
            const bake_vec3 expected =
                bake_cube_sample(&cube, get_query_direction(i), bake_roughness_lod(&options, get_query_scalar(i)));
            assert_close_vec3(results[i], expected, 0.01 * bake_largest(expected)); /* GPUs blend with 8-bit weights. */
        }
        bake_texture_free(&cube);
    }
    bake_environment_free(&environment);
}

/* Returns the results, and writes the split-sum table to `split_sum`. */
static const bake_vec3 *run_with_tables(const char *expression, bake_texture *split_sum) {
    const GLuint program =
        create_query_program("#include \"brdf.glsl\"\nuniform sampler2D split_sum, kulla_conty;", expression);
    bake_table_options options = bake_table_default_options();
    bake_texture kulla_conty;
    assert_ok(bake_table(&options, nullptr, split_sum, nullptr));
    options.kind = BAKE_TABLE_KULLA_CONTY;
    assert_ok(bake_table(&options, nullptr, &kulla_conty, nullptr));
    const gl_texture split_sum_texture = upload_texture(split_sum), kulla_conty_texture = upload_texture(&kulla_conty);
    gl_bind_texture(program, "split_sum", 0, split_sum_texture);
    gl_bind_texture(program, "kulla_conty", 1, kulla_conty_texture);
    bake_texture_free(&kulla_conty);
    return run_program();
}

TEST(split_sum_table) {
    bake_texture table;
    const bake_vec3 *results = run_with_tables("bake_single_scatter(split_sum, vec3(0, 0.5, 1), abs(d.z), t)", &table);
    for (uint32_t i = 0; i < QUERY_COUNT; i++) {
        float terms[2];
        bake_texture_sample(&table, fabsf(get_query_direction(i).z), get_query_scalar(i), terms);
        assert_close_vec3(results[i], bake_add_scaled(make_gray(terms[1]), bake_v3(0, 0.5F, 1), terms[0]), 5e-4);
    }
    bake_texture_free(&table);
}

TEST(kulla_conty_conserves_energy_for_white_albedo) {
    bake_texture table;
    const bake_vec3 *results = run_with_tables(
        "bake_shade(split_sum, kulla_conty, true, vec3(1), abs(d.x), abs(d.z), t, vec3(1), vec3(1))", &table);
    for (uint32_t i = 0; i < QUERY_COUNT; i++) assert_close_vec3(results[i], make_gray(1), 1e-4);
    bake_texture_free(&table);
}

/* Each additional bounce is weighted by Favg and escapes with probability Eavg: sum_k Favg^2 Eavg (Favg (1 - Eavg))^k.
 */
TEST(multiple_scattering_tint_matches_the_geometric_series) {
    bake_texture table;
    const bake_vec3 *results = run_with_tables("bake_multiple_scatter(kulla_conty, vec3(0.5), 0.5, 1.0)", &table);
    const double fresnel = 0.5 + 0.5 / 21, average = 4 * (1 - log(2)) / 3;
    double factor = 0;
    for (int k = 0; k < 40; k++) factor += fresnel * fresnel * average * pow(fresnel * (1 - average), k);
    assert_close_vec3(results[0], make_gray(0.5 * log(3) * factor), 5e-4);
    bake_texture_free(&table);
}

TEST(prt_relighting) {
    bake_scene scene = make_empty_scene();
    add_sphere(&scene, make_gray(0), 1, 2, 10, true, bake_v3(0.9F, 0.5F, 0.2F));
    bake_prt_options options = bake_prt_default_options();
    options.band_count = 5;
    bake_prt prt;
    assert_ok(bake_prt_from_scene(&scene, &options, nullptr, &prt, nullptr));
    const bake_sh light = make_high_contrast_sh(5);
    const GLuint program = create_query_program("#include \"prt.glsl\"\nuniform sampler2D transfer, light;",
                                                "bake_prt_irradiance(transfer, light, 5, i)");
    const gl_texture transfer = upload_array(prt.transfer, (size_t)25 * QUERY_COUNT),
                     light_texture = upload_array(light.coefficients, 25);
    gl_bind_texture(program, "transfer", 0, transfer);
    gl_bind_texture(program, "light", 1, light_texture);
    const bake_vec3 *results = run_program();
    for (uint32_t i = 0; i < QUERY_COUNT; i++) assert_close_vec3(results[i], bake_prt_relight(&prt, i, &light), 1e-5);
    bake_prt_free(&prt);
    bake_scene_free(&scene);
}

/* In `expression`, the macro VOLUME expands to the SDF texture and its box. Frees `scene`. */
static const bake_vec3 *run_with_sdf(bake_scene *scene, const char *expression, bake_sdf *sdf) {
    const bake_sdf_options options = {.size = 64, .has_bounds = true, .bounds = {{-2, -2, -2}, {2, 2, 2}}};
    assert_ok(bake_sdf_from_scene(scene, &options, nullptr, sdf, nullptr));
    bake_scene_free(scene);
    const GLuint program =
        create_query_program("#include \"sdf.glsl\"\nuniform sampler3D volume; uniform float threshold;\n"
                             "#define VOLUME volume, bake_sdf_box(vec3(-2), vec3(2), 0.0625, 1.0, 0.0, threshold)",
                             expression);
    gl_bind_texture(program, "volume", 0, upload_texture(&sdf->distances));
    gl_set_float(program, "threshold", BAKE_SDF_HIT_THRESHOLD / 16);
    return run_program();
}

static const bake_vec3 *run_with_sphere(const char *expression, bake_sdf *sdf) {
    bake_scene scene = make_empty_scene();
    add_sphere(&scene, make_gray(0), 1, (float)BAKE_PI, 100, false, make_gray(1));
    return run_with_sdf(&scene, expression, sdf);
}

TEST(sdf_sampling_tracing_and_gradient) {
    bake_sdf sdf;
    const bake_vec3 *results =
        run_with_sphere("bake_sdf_distance(VOLUME, 4.0 * t * d), bake_sdf_trace(VOLUME, 5.0 * d, -d), "
                        "dot(d, bake_sdf_gradient(VOLUME, d))",
                        &sdf);
    for (uint32_t i = 0; i < QUERY_COUNT; i++) {
        const bake_vec3 p = bake_scale(get_query_direction(i), 4 * get_query_scalar(i));
        assert_close_vec3(results[i],
                          bake_v3(bake_sdf_sample(&sdf, (double[]){p.x, p.y, p.z}), 4 - BAKE_SDF_HIT_THRESHOLD / 16, 1),
                          4e-3);
    }
    bake_sdf_free(&sdf);
}

/* At distance 1.9 from a sphere of radius r, the minimum of sdf / t along a ray at angle a to its center is sin(a -
 * asin(r / 1.9)). Between the sphere and a plane 0.8 from it, the distance at height h is min(h, 0.8 - h). */
TEST(sdf_shadows_and_occlusion) {
    bake_sdf sdf;
    const bake_vec3 *results = run_with_sphere(
        "bake_sdf_shadow(VOLUME, vec3(0, -1.9, 0), vec3(sin(t), cos(t), 0), 4.0), "
        "bake_sdf_occlusion(VOLUME, d, d, 0.8), bake_sdf_occlusion(VOLUME, vec3(0, -1.8, 0), vec3(0, 1, 0), 0.8)",
        &sdf);
    for (uint32_t i = 0; i < QUERY_COUNT; i++) {
        const double x = fmin(fmax(4 * sin(get_query_scalar(i) - asin((1 + BAKE_SDF_HIT_THRESHOLD / 16) / 1.9)), 0), 1);
        assert_close_vec3(results[i],
                          bake_v3((float)(x * x * (3 - 2 * x)), 1, (4 + 3.0F / 5 + 2.0F / 6 + 1.0F / 7) / 8), 0.025);
    }
    bake_sdf_free(&sdf);
}

TEST(sphere_tracing_hits_a_zero_thickness_surface) {
    for (uint32_t variant = 0; variant < 6; variant++) {
        const bake_mat3 frame =
            build_orthonormal_frame(variant ? sample_fibonacci_sphere(variant, 6) : bake_v3(0, 0, 1));
        bake_scene scene = make_empty_scene();
        add_quad(&scene, bake_scale(bake_add(frame.x, frame.y), -3), bake_scale(frame.x, 6), bake_scale(frame.y, 6), 1,
                 make_gray(1));
        bake_sdf sdf;
        const bake_vec3 *results = run_with_sdf(&scene, "vec3(bake_sdf_trace(VOLUME, (1.0 + 0.5 * t) * d, -d))", &sdf);
        for (uint32_t i = 0; i < QUERY_COUNT; i++)
            assert_true(results[i].x >= 0 && results[i].x <= 1 + 0.5 * get_query_scalar(i));
        bake_sdf_free(&sdf);
    }
}

static void assert_probe_shader_matches(const bake_probes *probes) {
    const GLuint program = create_query_program(
        "#include \"sh.glsl\"\n#include \"probes.glsl\"\nuniform sampler2D records, maps; uniform bake_probe_grid "
        "volume;"
        "uniform bake_nested_grid nested[BAKE_MAX_PROBE_GRIDS - 1]; uniform int nested_count;",
        probes->planes.texels
            ? "bake_volume_irradiance(records, maps, volume, nested, nested_count, 1.2 * t * d, d.zxy)"
            : "bake_probes_irradiance(records, maps, volume, 1.2 * t * d, d.zxy)");
    bake_texture packed;
    assert_ok(bake_probes_pack_records(probes, &packed, nullptr));
    const gl_texture records = upload_texture(probes->planes.texels ? &packed : &probes->records),
                     maps = upload_texture(probes->planes.texels ? &probes->planes : &probes->depths);
    bake_texture_free(&packed);
    gl_bind_texture(program, "records", 0, records);
    gl_bind_texture(program, "maps", 1, maps);
    gl_set_probe_grid(program, probes);
    const bake_vec3 *results = run_program();
    for (uint32_t i = 0; i < QUERY_COUNT; i++) {
        const bake_vec3 d = get_query_direction(i);
        assert_close_vec3(
            results[i],
            bake_probes_irradiance(probes, bake_scale(d, 1.2F * get_query_scalar(i)), bake_v3(d.z, d.x, d.y)), 0.01);
    }
}

/* One grid with two and with three bands, and then nested grids; each also as a file without planes. */
TEST(probe_lookup) {
    bake_scene scene = make_empty_scene();
    add_box(&scene, bake_v3(-0.6F, -0.5F, -0.7F), bake_v3(0.5F, 0.2F, 0.1F), 1, false, bake_v3(0.9F, 0.5F, 0.2F));
    add_quad(&scene, bake_v3(-9, -0.45F, 9), bake_v3(18, 0, 0), bake_v3(0, 0, -18), 1, make_gray(0.5));
    bake_environment environment = make_high_contrast_environment(256);
    const bake_light sun = {.direction = {0.6F, -0.8F, 0}, .intensity = {3, 2, 1}};
    for (uint32_t variant = 0; variant < 3; variant++) {
        bake_probes_options options = {
            .has_bounds = variant < 2,
            .bounds = {{-1, -1, -1}, {1, 1, 1}},
            .band_count = variant ? 3 : 2,
            .sample_count = 1,
            .lighting = {.sky = variant < 2 ? &environment : nullptr, .sun = &sun, .bounce_limit = variant < 2}};
        if (variant < 2) memcpy(options.grid, (uint32_t[]){5, 4, 6}, sizeof options.grid);
        bake_probes probes;
        assert_ok(bake_probes_from_scene(&scene, &options, nullptr, &probes, nullptr));
        assert_int_equal(probes.nested_count > 0, variant == 2);
        assert_probe_shader_matches(&probes);
        probes.nested_count = 0;
        bake_texture_free(&probes.planes);
        bake_texture_free(&probes.dominant_lights);
        assert_probe_shader_matches(&probes);
        bake_probes_free(&probes);
    }
    bake_environment_free(&environment);
    bake_scene_free(&scene);
}

RUN_TESTS(T(probe_lookup), T(sdf_sampling_tracing_and_gradient), T(sdf_shadows_and_occlusion),
          T(sphere_tracing_hits_a_zero_thickness_surface), T(sh_irradiance), T(glossy_lobe),
          T(prefiltered_cube_on_each_curve), T(split_sum_table), T(kulla_conty_conserves_energy_for_white_albedo),
          T(multiple_scattering_tint_matches_the_geometric_series), T(prt_relighting))
