/* The accuracy of distances, sheets and grid bounds. */
#include "sdf_fixture.h"

TEST(box_is_exact_at_any_scale_and_translation) {
    const float scales[] = {1, 1e-9F, 1e9F, 1};
    for (uint32_t i = 0; i < 4; i++) {
        bake_scene scene = make_box_scene(1 + 9 * i, false);
        const bake_sdf_report report = check_transformed_sdf(&scene, bake_sdf_default_options(), compute_box_distance,
                                                             i == 3 ? 0.003F : 0, scales[i], i == 3 ? 1000 : 0);
        assert_true(report.open_edge_count == 0 && report.turned_count == 0 && report.sheet_count == 0);
    }
}

TEST(flipped_duplicate_and_degenerate_faces_do_not_affect_distances) {
    bake_scene scene = make_box_scene(4, true);
    assert_int_equal(check_sdf(&scene, compute_box_distance, 0).turned_count, 6 * 32);
    scene = make_box_scene(4, false);
    for (uint32_t i = 0; i < 6 * 32; i++)
        if (hash_pair(1, i) % 2) flip_triangle(&scene.meshes[i / 32], i % 32);
    add_instance(&scene, 2);
    add_box(&scene, box_min, box_max, 4, true, make_gray(1));
    add_quad(&scene, make_gray(0), make_gray(3), make_gray(0), 1, make_gray(1));
    const bake_sdf_report report = check_sdf(&scene, compute_box_distance, 0);
    assert_true(report.duplicate_count == 7 * 32 && report.open_edge_count == 0);
}

static float compute_ground_distance(bake_vec3 p) {
    return compute_aabb_distance(p, bake_v3(-2, -0.625F, -2), bake_v3(2, -0.625F, 2));
}

static float compute_box_and_sheet_distance(bake_vec3 p) {
    return copysignf(fminf(fabsf(compute_box_distance(p)), compute_ground_distance(p)), compute_box_distance(p));
}

static float compute_box_and_slab_distance(bake_vec3 p) {
    return fminf(compute_box_distance(p), compute_ground_distance(p) - 0.1F);
}

static float compute_shell_distance(bake_vec3 p) {
    return fminf(fabsf(compute_box_distance(p)), compute_ground_distance(p)) - 0.1F;
}

TEST(ground_plane_is_a_sheet_with_optional_thickness) {
    distance_fn *expected_distances[] = {compute_box_and_sheet_distance, compute_box_and_slab_distance,
                                         compute_shell_distance};
    for (int variant = 0; variant < 3; variant++) {
        bake_scene scene = make_box_scene(2, false);
        add_quad(&scene, bake_v3(-2, -0.625F, 2), bake_v3(4, 0, 0), bake_v3(0, 0, -4), 1, make_gray(1));
        bake_sdf_options options = bake_sdf_default_options();
        options.thickness = variant ? 0.2F : 0;
        options.is_unsigned = variant == 2;
        assert_int_equal(check_transformed_sdf(&scene, options, expected_distances[variant], 0, 1, 0).sheet_count,
                         variant < 2);
    }
}

TEST(map_coordinates_keep_their_precision) {
    bake_scene scene = make_box_scene(7, false);
    check_transformed_sdf(&scene, bake_sdf_default_options(), compute_box_distance, 0, 1, 5.4e6F);
    scene = make_box_scene(7, false);
    const double origin[3] = {500000.123, 310.456, 5400000.789};
    memcpy(scene.origin, origin, sizeof origin);
    bake_sdf_options options = bake_sdf_default_options();
    for (int variant = 0; variant < 2; variant++) {
        bake_sdf sdf = compute_sdf(&scene, options, (bake_run){});
        assert_close(bake_sdf_sample(&sdf, (double[]){origin[0] + 0.1, origin[1], origin[2] + 0.7}), -0.05, 1e-5);
        assert_close(sdf.low[0] - origin[0], variant ? -0.01 : -1.1, 1e-6);
        bake_sdf_free(&sdf);
        options = (bake_sdf_options){.size = 32,
                                     .has_bounds = true,
                                     .bounds = {{0, -0.5F, 0}, {1, 0.5F, 1}},
                                     .bounds_origin = {origin[0] - 0.01, origin[1], origin[2]}};
    }
    scene.origin[1] = NAN;
    assert_int_equal(bake_sdf_from_scene(&scene, &options, nullptr, &(bake_sdf){}, nullptr), BAKE_ERROR_ARGUMENT);
    bake_scene_free(&scene);
}

TEST(bounds_expand_symmetrically_and_oversized_grids_are_rejected) {
    bake_scene scene = make_box_scene(1, false);
    bake_sdf_options options = {.size = 10, .has_bounds = true, .bounds = {{0, 0, 0}, {1, 0.25F, 0.5F}}};
    bake_sdf sdf = compute_sdf(&scene, options, (bake_run){});
    assert_true(sdf.distances.width == 10 && sdf.distances.height == 3 && sdf.distances.depth == 5);
    assert_close(sdf.low[1], -0.025, 1e-7);
    assert_close(bake_sdf_sample(&sdf, (double[]){0.87, 0.1, 0.2}), -0.13, 1e-6);
    bake_sdf_free(&sdf);
    options.voxel_size = 1e-5F;
    assert_int_equal(bake_sdf_from_scene(&scene, &options, nullptr, &sdf, nullptr), BAKE_ERROR_ARGUMENT);
    bake_scene_free(&scene);
}

TEST(result_is_identical_across_threads_and_close_across_simd_targets) {
    bake_scene scene = make_empty_scene();
    add_sphere(&scene, make_gray(0), 1, 2.6F, 30, false, make_gray(1));
    bake_sdf reference = compute_sdf(&scene, bake_sdf_default_options(), (bake_run){.thread_count = 1});
    for (bake_simd simd = 0; simd <= BAKE_SIMD_BASELINE; simd++) {
        bake_sdf actual =
            compute_sdf(&scene, bake_sdf_default_options(), (bake_run){.thread_count = 7, .simd_limit = simd});
        for (size_t i = 0; i < bake_texture_texel_count(&reference.distances); i++)
            assert_close(actual.distances.texels[i], reference.distances.texels[i],
                         simd ? 0.06 * reference.voxel_size : 0);
        if (simd == BAKE_SIMD_BASELINE)
            assert_simd_rounding_differs(actual.distances.texels, reference.distances.texels,
                                         bake_texture_texel_count(&reference.distances) * sizeof(float));
        bake_sdf_free(&actual);
    }
    bake_sdf_free(&reference);
    bake_scene_free(&scene);
}

RUN_TESTS(T(box_is_exact_at_any_scale_and_translation),
          T(flipped_duplicate_and_degenerate_faces_do_not_affect_distances),
          T(ground_plane_is_a_sheet_with_optional_thickness), T(map_coordinates_keep_their_precision),
          T(bounds_expand_symmetrically_and_oversized_grids_are_rejected),
          T(result_is_identical_across_threads_and_close_across_simd_targets))
