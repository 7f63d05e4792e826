#include <bake/refine.h>
#include <bake/surface.h>

#include "geometry/bisection.h"
#include "geometry/topology.h"
#include "geometry/triangle.h"
#include "support.h"

static bool are_equal(bake_vec3 a, bake_vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

/* In a closed mesh without T-junctions, every edge also occurs in reverse. */
static void assert_watertight(const bake_surface *surface) {
    const uint32_t corner_count = 3 * surface->triangle_count, *indices = surface->indices;
    const bake_vec3 *positions = surface->positions;
    for (uint32_t i = 0; i < corner_count; i++) {
        uint32_t reverse_count = 0;
        for (uint32_t k = 0; k < corner_count; k++)
            reverse_count += are_equal(positions[indices[i]], positions[indices[get_next_corner(k)]]) &&
                             are_equal(positions[indices[k]], positions[indices[get_next_corner(i)]]);
        assert_int_equal(reverse_count, 1);
    }
}

static double compute_area(const bake_surface *surface) {
    double area = 0;
    for (const uint32_t *c = surface->indices; c < surface->indices + (size_t)3 * surface->triangle_count; c += 3)
        area += compute_triangle_area(surface->positions[c[0]], surface->positions[c[1]], surface->positions[c[2]]);
    return area;
}

/* The box is six objects, and the shadow on its top reaches their edges. */
TEST(refinement_is_watertight_across_objects_and_within_its_budget) {
    const bake_light sun = {.direction = {0.5F, -1, 0.2F}, .intensity = {3, 3, 3}};
    for (uint32_t budget = 0; budget <= 600; budget += 150) {
        bake_scene scene = make_empty_scene();
        add_box(&scene, bake_v3(-1, -1, -1), bake_v3(1, 0, 1), 1, false, make_gray(0.5));
        add_sphere(&scene, bake_v3(0.5F, 0.5F, 0), 0.4F, (float)BAKE_PI, 8, false, make_gray(0.5))->occluder = true;
        bake_refine_options options = bake_refine_default_options();
        options.triangle_budget = budget;
        options.sun = &sun;
        assert_ok(bake_scene_refine(&scene, &options, nullptr, nullptr));
        bake_surface surface;
        assert_ok(bake_surface_from_scene(&scene, &surface, nullptr));
        assert_true(surface.triangle_count >= 12 + budget / 2 && surface.triangle_count <= 12 + 3 + budget);
        assert_watertight(&surface);
        assert_close(compute_area(&surface), 16, 1e-4);
        bake_surface_free(&surface);
        bake_scene_free(&scene);
    }
}

/* Splitting a quad's diagonal adds two nodes to each of its triangles. */
TEST(splits_that_prevent_cracks_count_toward_the_budget) {
    bake_scene scene = make_empty_scene();
    add_quad(&scene, bake_v3(0, 0, 0), bake_v3(1, 0, 0), bake_v3(0, 0, -1), 10, make_gray(0.5));
    bake_surface surface;
    assert_ok(bake_surface_from_scene(&scene, &surface, nullptr));
    bisection tree;
    assert_true(init_bisection(&surface, &tree));
    assert_true(split_leaves(&tree, (uint32_t[]){0}, 1, 203));
    assert_int_equal(tree.nodes.count, 200);
    assert_true(split_leaves(&tree, (uint32_t[]){199}, 1, 204));
    assert_int_equal(tree.nodes.count, 204);
    assert_int_equal(tree.vertices.count, 122);
    assert_int_equal(get_bisection_node(&tree, 0)->first_child, 0);
    free_bisection(&tree);
    bake_surface_free(&surface);
    bake_scene_free(&scene);
}

RUN_TESTS(T(refinement_is_watertight_across_objects_and_within_its_budget),
          T(splits_that_prevent_cracks_count_toward_the_budget))
