#include "container/container.h"
#include "container/dds.h"
#include "container/ktx1.h"
#include "container/ktx2.h"
#include "image/pixel_format.h"
#include "io/compression.h"
#include "io/file.h"
#include "product/cube_product.h"
#include "product/engine_target.h"
#include "product/product.h"
#include "product/product_file.h"
#include "product/prt_product.h"
#include "product/registry.h"
#include "product/sh_product.h"
#include "product/texture_output.h"
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const io_context default_context = {};
static char temporary_path[32];

static FILE *create_temporary_file(void) {
    snprintf(temporary_path, sizeof temporary_path, "baked-XXXXXX");
    const int descriptor = mkstemp(temporary_path);
    FILE *file = descriptor < 0 ? nullptr : fdopen(descriptor, "wb");
    if (!file) abort();
    return file;
}

/* Closes and reads the file, and asserts that every truncation of it is rejected. The first removes two bytes, because
 * JSON is still valid without its final newline. */
static product read_and_check_truncations(FILE *file) {
    product complete, truncated;
    assert_int_equal(fclose(file), 0);
    assert_ok(read_product(temporary_path, &default_context, &complete, nullptr));
    assert_true(complete.file_size > 2);
    for (off_t size = (off_t)complete.file_size - 2; size >= 0; size--) {
        assert_int_equal(truncate(temporary_path, size), 0);
        bake_error error;
        assert_int_equal(read_product(temporary_path, &default_context, &truncated, &error), BAKE_ERROR_DATA);
    }
    unlink(temporary_path);
    return complete;
}

static uint32_t encode_texel(const char *format, bake_vec3 texel) {
    uint32_t words[8];
    FILE *file = fmemopen(words, sizeof words, "wb");
    assert_ok(write_pixels(file, find_pixel_format(format), &texel.x, 3, 1, nullptr, nullptr));
    fclose(file);
    return words[0];
}

TEST(packed_floats_have_standard_bit_patterns) {
    assert_int_equal(encode_texel("rgba16f", bake_v3(1, -2, 0)), 0xc0003c00);
    assert_int_equal(encode_texel("rgba16f", bake_v3(65504, 0x1p-24F, 0)), 0x00017bff);
    assert_int_equal(encode_texel("rgba16f", bake_v3(1 + 0x1p-11F, 1 + 0x3p-11F, 0)),
                     0x3c023c00); /* Ties go to even. */
    assert_int_equal(encode_texel("rgb9e5", bake_v3(1, 0.5F, 0)), 256 | 128 << 9 | 16U << 27);
    assert_int_equal(encode_texel("rgb9e5", bake_v3(0, 0, 1.9999F)), 256 << 18 | 17U << 27);
    assert_int_equal(encode_texel("rgb9e5", bake_v3(65408, 0, 0)), 511 | 31U << 27);
    assert_int_equal(encode_texel("rgb9e5", bake_v3(0, 0x1p-24F, 0)), 1 << 9);
    assert_int_equal(encode_texel("r11g11b10f", bake_v3(1, 0x1p-20F, 64512)), 0x3c0U | 1U << 11 | 0x3dfU << 22);
}

TEST(every_finite_half_round_trips) {
    const pixel_format *format = find_pixel_format("rg16f");
    for (uint32_t half = 0; half < 0x7c00; half++) {
        const uint32_t word = half | (half | 0x8000) << 16;
        bake_vec3 texel = {0, 0, 0};
        decode_pixels(format, (const uint8_t *)&word, 1, 2, &texel.x);
        assert_int_equal(encode_texel("rg16f", texel), word);
    }
}

TEST(out_of_range_and_nan_values_are_rejected) {
    FILE *file = create_temporary_file();
    remove(temporary_path);
    assert_int_equal(write_pixels(file, find_pixel_format("rg16f"), (float[]){0, 70000}, 2, 1, nullptr, nullptr),
                     BAKE_ERROR_DATA);
    assert_int_equal(write_pixels(file, find_pixel_format("rg32f"), (float[]){NAN, 0}, 2, 1, nullptr, nullptr),
                     BAKE_ERROR_DATA);
    fclose(file);
}

static void check_cube_round_trip(const container *file_container, const pixel_format *format, compression scheme,
                                  const engine_target *engine) {
    bake_environment environment = make_environment(8, evaluate_linear_radiance);
    const bake_prefilter_options options = {.size = 3, .level_count = 2, .curve = engine->cube.curve};
    bake_texture cube, written;
    assert_ok(bake_prefilter(&environment, &options, nullptr, &cube, nullptr));
    assert_ok(bake_prefilter(&environment, &options, nullptr, &written, nullptr));
    const texture_output output = {create_temporary_file(), file_container, format, engine, .compression = scheme};
    assert_ok(
        write_cube_product(&output, &(cube_content){&prefiltered_cube_product, &written, &options, nullptr}, nullptr));
    product loaded = read_and_check_truncations(output.file);
    assert_true(get_prefilter_options(&loaded)->size == 3 && get_prefilter_options(&loaded)->level_count == 2 &&
                get_prefilter_options(&loaded)->curve == options.curve);
    /* Half of each format's quantization step for values below 2. */
    const double tolerances[] = {
        [PACK_FLOAT] = 0, [PACK_HALF] = 0x1p-11, [PACK_R11G11B10] = 0x1p-6, [PACK_RGB9E5] = 0x1p-9};
    for (size_t i = 0; i < bake_texture_texel_count(&cube); i++)
        assert_close_vec3(get_rgb_texels(&loaded.texture)[i], get_rgb_texels(&cube)[i], tolerances[format->packing]);
    free_product(&loaded);
    bake_texture_free(&cube);
    bake_texture_free(&written);
    bake_environment_free(&environment);
}

TEST(cubes_round_trip_in_every_container) {
    /* The formats with three or more channels come first. */
    assert_true(pixel_formats[3].channel_count >= 3);
    for (const pixel_format *format = pixel_formats; format->channel_count >= 3; format++) {
        check_cube_round_trip(&container_ktx1, format, COMPRESS_NONE, get_engine_target(TARGET_IBL, 0));
        check_cube_round_trip(&container_dds, format, COMPRESS_NONE, get_engine_target(TARGET_IBL, 0));
        for (compression scheme = COMPRESS_NONE; scheme <= COMPRESS_ZLIB; scheme++)
            check_cube_round_trip(&container_ktx2, format, scheme, get_engine_target(TARGET_IBL, 0));
    }
    assert_non_null(get_engine_target(TARGET_IBL, 1));
    const engine_target *engine;
    for (uint32_t index = 0; (engine = get_engine_target(TARGET_IBL, index)); index++)
        check_cube_round_trip(&container_ktx1, find_pixel_format("r11g11b10f"), COMPRESS_NONE, engine);
}

TEST(sh_round_trips_as_radiance_in_every_style) {
    bake_sh sh = {.band_count = 3};
    for (int i = 0; i < 9; i++) sh.coefficients[i] = bake_v3(1.0F / (float)(i + 3), -0.1F, 1e-12F);
    assert_non_null(get_engine_target(TARGET_IBL, 1));
    const engine_target *engine;
    for (uint32_t index = 0; (engine = get_engine_target(TARGET_IBL, index)); index++) {
        FILE *file = create_temporary_file();
        assert_ok(write_sh_product(file, temporary_path, &(sh_content){.radiance = sh, .style = engine->sh}, nullptr,
                                   nullptr));
        product loaded = read_and_check_truncations(file);
        for (int i = 0; i < 9; i++)
            assert_close_vec3(get_sh(&loaded)->coefficients[i], sh.coefficients[i],
                              engine == get_engine_target(TARGET_IBL, 0) ? 0 : 1e-7);
        free_product(&loaded);
    }
}

TEST(prt_round_trips_exactly) {
    bake_scene scene = make_empty_scene();
    add_quad(&scene, make_gray(0), bake_v3(1, 0, 0), bake_v3(0, 1, 0), 1, make_gray(0.5))->name =
        strdup("\"quoted\" \xc3\xa9");
    add_quad(&scene, make_gray(0), bake_v3(0, 0, 1), bake_v3(1, 0, 0), 2, make_gray(0.25));
    const bake_prt_options options = bake_prt_default_options();
    bake_prt prt;
    assert_ok(bake_prt_from_scene(&scene, &options, nullptr, &prt, nullptr));
    FILE *file = create_temporary_file();
    char json[] = "{\"materials\": [{\"pbrMetallicRoughness\": {\"baseColorFactor\": [0.25, 0.25, 0.25, 1]}}]}";
    const mesh_template mesh = {
        .json = {(uint8_t *)json, sizeof json - 1}, .instance_count = 2, .instances = (template_instance[2]){}};
    assert_ok(write_prt_product(file, &(prt_content){.prt = &prt, .mesh = &mesh}, nullptr, nullptr));
    product loaded = read_and_check_truncations(file);
    assert_int_equal(get_prt_data(&loaded)->prt.surface.vertex_count, 13);
    assert_memory_equal(get_prt_data(&loaded)->prt.transfer, prt.transfer, sizeof(bake_vec3) * 13 * 9);
    assert_memory_equal(get_prt_data(&loaded)->prt.surface.normals, prt.surface.normals, sizeof(bake_vec3) * 13);
    assert_memory_equal(get_prt_data(&loaded)->prt.surface.indices, prt.surface.indices, sizeof(uint32_t) * 30);
    assert_memory_equal(get_prt_data(&loaded)->prt.occlusions, prt.occlusions, sizeof(float) * 13);
    assert_string_equal(get_prt_data(&loaded)->prt.surface.parts[0].name, scene.instances[0].name);
    assert_close_vec3(get_prt_data(&loaded)->prt.surface.parts[1].base_color, make_gray(0.25), 0);
    free_product(&loaded);
    bake_prt_free(&prt);
    bake_scene_free(&scene);
}

RUN_TESTS(T(packed_floats_have_standard_bit_patterns), T(every_finite_half_round_trips),
          T(out_of_range_and_nan_values_are_rejected), T(cubes_round_trip_in_every_container),
          T(sh_round_trips_as_radiance_in_every_style), T(prt_round_trips_exactly))
