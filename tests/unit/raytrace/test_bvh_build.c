#include <bake/sdf.h>

#include "math/sampling.h"
#include "raytrace/ray_queries.h"
#include "support.h"

#include <glob.h>

constexpr uint32_t RAY_COUNT = 4096;

/* Every surface has coincident copies, so the BVH decides each hit: three transformed copies of one sphere, and inside
 * them twelve instances of another, which are open at the top. */
static bake_scene make_coincident_scene(void) {
    bake_scene scene = make_empty_scene();
    add_sphere(&scene, make_gray(0), 1, (float)BAKE_PI, 48, false, make_gray(1));
    add_sphere(&scene, make_gray(0), 0.5F, 1.5F, 64, false, make_gray(1));
    for (uint32_t i = 0; i < 13; i++) add_instance(&scene, i >= 2);
    return scene;
}

static void trace_from_origin(const bake_scene *scene, uint32_t thread_count, ray_hit *hits) {
    ray_tracer *tracer;
    assert_ok(create_tracer(scene, (bake_box){make_gray(-1), make_gray(1)}, &(bake_run){.thread_count = thread_count},
                            &tracer, nullptr));
    assert_true(get_instance_error(tracer, 0) == 0 &&
                get_instance_error(tracer, 1) > 0); /* Only the second is instanced. */
    static ray rays[RAY_COUNT];
    for (uint32_t i = 0; i < RAY_COUNT; i++) rays[i] = make_ray(make_gray(0), sample_fibonacci_sphere(i, RAY_COUNT));
    trace_rays(tracer, rays, RAY_COUNT, false, false, hits);
    free_tracer(tracer);
}

/* This runs first, because OpenMP and TBB keep their threads until the process exits. */
TEST(a_run_with_one_thread_starts_no_other) {
    bake_scene scene = make_coincident_scene();
    static ray_hit hits[RAY_COUNT];
    trace_from_origin(&scene, 1, hits);
    scene.instance_count = 1;
    bake_sdf_options options = bake_sdf_default_options();
    options.size = 8;
    bake_sdf sdf;
    assert_ok(bake_sdf_from_scene(&scene, &options, &(bake_run){.thread_count = 1}, &sdf, nullptr));
    bake_sdf_free(&sdf);
    bake_scene_free(&scene);
    glob_t tasks;
    if (glob("/proc/self/task/*", 0, nullptr, &tasks) != 0) skip();
    assert_int_equal(tasks.gl_pathc, 1);
    globfree(&tasks);
}

TEST(ties_do_not_depend_on_the_thread_count) {
    bake_scene scene = make_coincident_scene();
    static ray_hit expected[RAY_COUNT], actual[RAY_COUNT];
    trace_from_origin(&scene, 1, expected);
    for (uint32_t thread_count = 2; thread_count <= 7; thread_count++) {
        trace_from_origin(&scene, thread_count, actual);
        for (uint32_t i = 0; i < RAY_COUNT; i++) {
            assert_true(actual[i].found);
            assert_int_equal(actual[i].instance, expected[i].instance);
            assert_int_equal(actual[i].triangle, expected[i].triangle);
        }
    }
    bake_scene_free(&scene);
}

RUN_TESTS(T(a_run_with_one_thread_starts_no_other), T(ties_do_not_depend_on_the_thread_count))
