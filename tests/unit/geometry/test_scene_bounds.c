#include "geometry/flatten.h"
#include "geometry/scene_bounds.h"
#include "math/sampling.h"
#include "support.h"

static bake_vec3 get_random_vector(uint32_t *counter) {
    float values[3];
    for (int i = 0; i < 3; i++) values[i] = 2 * convert_to_unit_float(hash_pair(7, ++*counter)) - 1;
    return bake_v3(values[0], values[1], values[2]);
}

TEST(bounds_equal_those_of_the_flattened_scene) {
    uint32_t counter = 0;
    for (uint32_t copy_count = 0; copy_count < 40; copy_count++) {
        bake_scene scene = make_empty_scene();
        add_sphere(&scene, bake_v3(1, 2, 3), 1, 2, 16, false, make_gray(1));
        add_quad(&scene, make_gray(50), bake_v3(1, 0, 0), bake_v3(0, 1, 0), 1, make_gray(1))->occluder = true;
        add_quad(&scene, make_gray(-50), bake_v3(1, 0, 0), bake_v3(2, 0, 0), 1, make_gray(1)); /* Degenerate. */
        add_instance(&scene, 0)->origin = make_gray(1e12); /* Degenerate by rounding. */
        for (uint32_t i = 0; i < copy_count; i++) {
            bake_instance *instance = add_instance(&scene, 0);
            instance->axes.x = get_random_vector(&counter);
            instance->axes.y = get_random_vector(&counter);
            instance->axes.z = get_random_vector(&counter);
            instance->origin = get_random_vector(&counter);
        }
        bake_surface flattened;
        assert_ok(flatten_scene(&scene, &flattened, nullptr));
        const bake_box expected = compute_triangle_bounds(&flattened);
        bake_box actual;
        assert_ok(compute_scene_bounds(&scene, &actual, nullptr));
        assert_close_vec3(actual.low, expected.low, 0);
        assert_close_vec3(actual.high, expected.high, 0);
        assert_true(bake_box_extent(actual) < 30);
        bake_surface_free(&flattened);
        bake_scene_free(&scene);
    }
}

static void assert_rejected(const bake_scene *scene, const char *expected_message) {
    bake_box box;
    bake_error error;
    assert_int_equal(compute_scene_bounds(scene, &box, &error), BAKE_ERROR_DATA);
    assert_non_null(strstr(error.message, expected_message));
}

TEST(invalid_scenes_are_rejected) {
    bake_scene scene = make_empty_scene();
    add_quad(&scene, make_gray(0), bake_v3(4, 0, 0), bake_v3(0, 1, 0), 1, make_gray(1))->occluder = true;
    assert_rejected(&scene, "no triangles");
    bake_instance *copy = add_instance(&scene, 0);
    copy->axes.x.x = 3e38F;
    assert_rejected(&scene, "the position of vertex 1 is NaN or infinite");
    copy->axes.x.x = NAN;
    assert_rejected(&scene, "the position of vertex 0 is NaN or infinite");
    copy->mesh = 1;
    assert_rejected(&scene, "mesh index 1 is out of range");
    bake_scene_free(&scene);
}

RUN_TESTS(T(bounds_equal_those_of_the_flattened_scene), T(invalid_scenes_are_rejected))
