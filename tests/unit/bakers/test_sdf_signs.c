/* Which voxels are interior, for meshes that are open, overlapping, nested or wound inward. */
#include "sdf_fixture.h"

constexpr float PI = (float)BAKE_PI;

/* Variant 0 has gaps within the weld tolerance, 1 has wider gaps, and 2 also has inverted winding. */
TEST(unwelded_seams_and_cracks_preserve_the_sign) {
    for (int variant = 0; variant < 3; variant++) {
        bake_scene scene = make_box_scene(3, variant == 2);
        for (uint32_t face = 0; face < 6; face++)
            for (uint32_t i = 0; i < 16; i++) {
                bake_vec3 *p = &scene.meshes[face].positions[i];
                *p = bake_add_scaled(*p, sample_fibonacci_sphere(face, 6), variant ? 3e-4F : 2e-6F);
            }
        for (size_t i = 0; i < 18 && variant == 0; i++) flip_triangle(&scene.meshes[3], i);
        assert_int_equal(check_sdf(&scene, compute_box_distance, variant ? 0.02F : 0).open_edge_count,
                         variant ? 72 : 0);
    }
}

static float compute_open_sphere_distance(bake_vec3 p) {
    return p.y > 0.7F * bake_length(p) ? NAN : bake_length(p) - 1;
}

TEST(open_sphere_has_an_interior_with_either_winding) {
    for (int faces_inward = 0; faces_inward < 2; faces_inward++) {
        bake_scene scene = make_empty_scene();
        add_sphere(&scene, make_gray(0), 1, 0.85F * PI, 100, faces_inward, make_gray(1));
        assert_int_equal(check_sdf(&scene, compute_open_sphere_distance, 0.02F).open_edge_count, 200);
    }
}

static float compute_union_distance(bake_vec3 p) {
    const float a = compute_box_distance(p), b = compute_aabb_distance(p, make_gray(0), make_gray(1.2));
    return copysignf(fminf(fabsf(a), fabsf(b)), fminf(a, b));
}

static float compute_hollow_box_distance(bake_vec3 p) {
    return fmaxf(compute_box_distance(p), -compute_aabb_distance(p, make_gray(-0.25), make_gray(0.25)));
}

static float compute_nested_box_distance(bake_vec3 p) {
    return fmaxf(compute_box_distance(p), -fabsf(compute_aabb_distance(p, make_gray(-0.25), make_gray(0.25))));
}

TEST(overlaps_form_a_union_and_cavities_are_exterior) {
    for (int variant = 0; variant < 4; variant++) {
        const bool is_first_inward = variant % 2, is_second_inward = variant / 2;
        bake_scene scene = make_box_scene(2, is_first_inward);
        add_box(&scene, make_gray(0), make_gray(1.2), 2, is_second_inward, make_gray(1));
        check_sdf(&scene, compute_union_distance, 0);
        scene = make_box_scene(2, is_first_inward);
        add_box(&scene, make_gray(-0.25), make_gray(0.25), 2, is_second_inward, make_gray(1));
        bake_sdf_options options = bake_sdf_default_options();
        if (is_first_inward && !is_second_inward) options.inward = BAKE_SDF_INWARD_SOLID; /* Otherwise it is a room. */
        check_transformed_sdf(
            &scene, options,
            is_first_inward == is_second_inward ? compute_nested_box_distance : compute_hollow_box_distance, 0, 1, 0);
    }
}

static float compute_room_distance(bake_vec3 p) {
    const float furniture = fminf(compute_aabb_distance(p, make_gray(-0.4), make_gray(-0.1)),
                                  compute_aabb_distance(p, make_gray(0), make_gray(0.3)));
    return fminf(furniture, fabsf(compute_box_distance(p)));
}

TEST(inward_room_containing_solids_is_a_sheet) {
    bake_scene scene = make_box_scene(2, true);
    add_box(&scene, make_gray(-0.4), make_gray(-0.1), 1, false, make_gray(1));
    add_box(&scene, make_gray(0), make_gray(0.3), 1, false, make_gray(1));
    assert_int_equal(check_sdf(&scene, compute_room_distance, 0).sheet_count, 1);
}

TEST(curved_open_surfaces_have_no_interior) {
    bake_scene scene = make_empty_scene();
    for (uint32_t i = 0; i < 30; i++) {
        bake_instance *leaf = add_sphere(&scene, bake_v3(0, 1, 0), 1, 0.4F, 4, false, make_gray(1));
        leaf->axes = build_orthonormal_frame(sample_fibonacci_sphere(i, 30));
        leaf->origin = bake_scale(sample_fibonacci_sphere(i * 7 % 30, 30), 0.5F);
    }
    add_quad(&scene, bake_v3(-1, -1, 1.2F), bake_v3(2, 0, 0), bake_v3(0, 2, 0), 60, make_gray(1));
    for (bake_vec3 *p = scene.meshes[30].positions; p < scene.meshes[30].positions + (size_t)61 * 61; p++)
        p->z += 0.2F * sinf(4 * PI * p->x);
    bake_sdf sdf = compute_sdf(&scene, bake_sdf_default_options(), (bake_run){});
    for (size_t i = 0; i < bake_texture_texel_count(&sdf.distances); i++) assert_true(sdf.distances.texels[i] >= 0);
    bake_sdf_free(&sdf);
    bake_scene_free(&scene);
}

static bake_sdf_options make_inward_options(bake_sdf_inward inward) {
    bake_sdf_options options = bake_sdf_default_options();
    options.inward = inward;
    return options;
}

/* Adds the back of the last `count` quads, with the same diagonals or the other ones. */
static void add_back_faces(bake_scene *scene, uint32_t count, bool changes_diagonals) {
    for (uint32_t i = scene->mesh_count - count, end = scene->mesh_count; i < end; i++) {
        const bake_vec3 *p = scene->meshes[i].positions, u = bake_sub(p[1], p[0]), v = bake_sub(p[2], p[0]);
        if (changes_diagonals)
            add_quad(scene, p[1], bake_scale(u, -1), v, 1, make_gray(1));
        else
            add_quad(scene, p[0], v, u, 1, make_gray(1));
    }
}

/* Returns a corner of the 3 x 3 x 3 lattice of cells that fills the box. */
static bake_vec3 get_lattice_point(uint32_t x, uint32_t y, uint32_t z) {
    return bake_add(box_min, bake_mul(bake_sub(box_max, box_min), bake_v3((float)x / 3, (float)y / 3, (float)z / 3)));
}

static void add_lattice_box(bake_scene *scene, uint32_t index, bool faces_inward) {
    const uint32_t x = index % 3, y = index / 3 % 3, z = index / 9;
    add_box(scene, get_lattice_point(x, y, z), get_lattice_point(x + 1, y + 1, z + 1), 1, faces_inward, make_gray(1));
}

/* Changes the diagonal of a mesh that is one quad. */
static void retriangulate_quad(const bake_mesh *mesh) {
    const bake_vec3 *p = mesh->positions, rotated[4] = {p[1], p[3], p[0], p[2]};
    memcpy(mesh->positions, rotated, sizeof rotated);
}

TEST(stacked_boxes_form_one_solid) {
    enum { PLAIN, MIXED_DIAGONALS, TWO_SIDED, INVERTED, RANDOM_WINDING_INSIDE, VARIANT_COUNT };
    for (int variant = 0; variant < VARIANT_COUNT; variant++) {
        bake_scene scene = make_empty_scene();
        for (uint32_t i = 0; i < 27; i++) {
            add_lattice_box(&scene, i, variant == INVERTED);
            if (variant == TWO_SIDED) add_back_faces(&scene, 6, i % 2);
        }
        for (uint32_t i = 0; i < scene.mesh_count && variant == MIXED_DIAGONALS; i++)
            if (hash_pair(2, i) % 2) retriangulate_quad(&scene.meshes[i]);
        /* Keeps one copy of each shared face: that of the lower box or that of the upper one. */
        for (uint32_t i = 0; i < (size_t)27 * 3 && variant == RANDOM_WINDING_INSIDE; i++) {
            const uint32_t box = i / 3, axis = i % 3, stride = (uint32_t[]){1, 3, 9}[axis];
            if (box / stride % 3 == 2) continue;
            scene.instances[hash_pair(3, i) % 2 ? 6 * box + 2 * axis + 1 : 6 * (box + stride) + 2 * axis].occluder =
                true;
        }
        const bake_sdf_report report = check_sdf(&scene, compute_box_distance, 0);
        assert_true(report.sheet_count == 0 && report.open_edge_count == 0);
        assert_int_equal(report.filled_count, variant == INVERTED);
        assert_int_equal(report.turned_count, variant == INVERTED ? 6 * 9 * 2 : 0);
    }
}

static float compute_hollow_stack_distance(bake_vec3 p) {
    return fmaxf(compute_box_distance(p),
                 -compute_aabb_distance(p, get_lattice_point(1, 1, 1), get_lattice_point(2, 2, 2)));
}

TEST(gap_in_stacked_boxes_is_a_cavity) {
    bake_scene scene = make_empty_scene();
    for (uint32_t i = 0; i < 27; i++)
        if (i != 13) add_lattice_box(&scene, i, false);
    check_sdf(&scene, compute_hollow_stack_distance, 0);
}

TEST(two_sided_box_is_solid_with_either_triangulation) {
    for (int variant = 0; variant < 4; variant++) {
        bake_scene scene = make_box_scene(1, variant % 2);
        add_back_faces(&scene, 6, variant / 2);
        const bake_sdf_report report = check_sdf(&scene, compute_box_distance, 0);
        assert_true(report.duplicate_count == 12 && report.turned_count == 0 && report.filled_count == 0);
    }
}

TEST(bottomless_boxes_on_a_tiled_floor_are_solid) {
    bake_scene scene = make_empty_scene();
    for (uint32_t i = 0; i < 27; i++) {
        add_lattice_box(&scene, i, false);
        if (i / 3 % 3) continue;
        for (size_t triangle = 0; triangle < 2; triangle++) flip_triangle(&scene.meshes[6 * i + 2], triangle);
    }
    check_sdf(&scene, compute_box_distance, 0);
}

static float compute_finned_box_distance(bake_vec3 p) {
    const float fin = compute_aabb_distance(p, bake_v3(0, 0.5F, -0.75F), bake_v3(0, 1, 0.75F));
    return fminf(compute_box_distance(p), fin);
}

TEST(partition_is_interior_and_fin_is_a_sheet) {
    for (int is_reversed = 0; is_reversed < 2; is_reversed++) {
        bake_scene scene = make_box_scene(2, false);
        const bake_vec3 edges[2] = {{0, 1, 0}, {0, 0, 1.5F}};
        add_quad(&scene, bake_v3(0, -0.5F, -0.75F), edges[is_reversed], edges[!is_reversed], 2, make_gray(1));
        add_quad(&scene, bake_v3(0, 0.5F, -0.75F), bake_v3(0, 0.5F, 0), edges[1], 2, make_gray(1));
        assert_int_equal(check_sdf(&scene, compute_finned_box_distance, 0).sheet_count, 1);
    }
}

/* Bakes the scene, and checks that exactly the voxels where `expected_distance` is negative are. Frees the scene. */
static void check_signs(bake_scene *scene, distance_fn *expected_distance) {
    bake_sdf sdf = compute_sdf(scene, bake_sdf_default_options(), (bake_run){});
    const bake_texture *volume = &sdf.distances;
    for (size_t i = 0; i < bake_texture_texel_count(volume); i++) {
        const size_t x = i % volume->width, y = i / volume->width % volume->height,
                     z = i / volume->width / volume->height;
        const float expected = expected_distance(bake_v3((float)(sdf.low[0] + ((double)x + 0.5) * sdf.voxel_size),
                                                         (float)(sdf.low[1] + ((double)y + 0.5) * sdf.voxel_size),
                                                         (float)(sdf.low[2] + ((double)z + 0.5) * sdf.voxel_size)));
        if (fabsf(expected) > 1e-3F) assert_int_equal(volume->texels[i] < 0, expected < 0);
    }
    bake_sdf_free(&sdf);
    bake_scene_free(scene);
}

TEST(overlapping_boxes_that_share_edges_form_a_union) {
    for (uint32_t order = 0; order < 3; order++) {
        bake_scene scene = make_empty_scene();
        const float ranges[3][2] = {{-1, 0.25F}, {-1, -0.5F}, {-0.25F, 1}};
        for (uint32_t i = 0; i < 3; i++) {
            const float *range = ranges[(i + order) % 3];
            add_box(&scene, bake_v3(range[0], -0.5F, -0.75F), bake_v3(range[1], 0.5F, 0.75F), 1, false, make_gray(1));
        }
        check_signs(&scene, compute_box_distance);
    }
}

static float compute_crate_distance(bake_vec3 p) {
    return compute_aabb_distance(p, get_lattice_point(1, 0, 1), get_lattice_point(2, 1, 2));
}

static float compute_crate_room_distance(bake_vec3 p) {
    return fminf(compute_crate_distance(p), fabsf(compute_box_distance(p)));
}

/* With three cells a side, the crate shares the vertices of a floor tile. */
TEST(room_with_one_crate_is_air) {
    for (uint32_t cell_count = 2; cell_count <= 3; cell_count++) {
        bake_scene scene = make_box_scene(cell_count, true);
        add_lattice_box(&scene, 10, false);
        const bake_sdf_report report = check_sdf(&scene, compute_crate_room_distance, 0);
        assert_true(report.filled_count == 0 && report.turned_count == 0);
    }
    bake_scene scene = make_box_scene(1, true);
    add_back_faces(&scene, 6, false);
    add_lattice_box(&scene, 10, false);
    check_signs(&scene, compute_crate_room_distance);
}

TEST(room_with_cracks_is_air) {
    bake_scene scene = make_box_scene(1, true);
    for (uint32_t face = 0; face < 6; face++)
        scene.instances[face].origin = bake_scale(sample_fibonacci_sphere(face, 6), 3e-4F);
    add_lattice_box(&scene, 10, false);
    check_signs(&scene, compute_crate_room_distance);
}

TEST(each_of_many_rooms_is_recognized_by_its_crate) {
    bake_scene scene = make_empty_scene();
    for (uint32_t i = 0; i < 40; i++) {
        const bake_vec3 corner = {(float)(i % 8), 0, (float)(i >> 3)};
        add_box(&scene, corner, bake_add(corner, make_gray(0.9)), 1, true, make_gray(1));
        add_box(&scene, bake_add(corner, make_gray(0.1)), bake_add(corner, make_gray(0.3)), 1, false, make_gray(1));
    }
    bake_sdf sdf = compute_sdf(&scene, bake_sdf_default_options(), (bake_run){});
    assert_true(sdf.report.sheet_count == 40 && sdf.report.filled_count == 0);
    bake_sdf_free(&sdf);
    bake_scene_free(&scene);
}

static float compute_unsigned_box_distance(bake_vec3 p) {
    return fabsf(compute_box_distance(p));
}

TEST(inward_option_decides_a_lone_inward_shell) {
    for (bake_sdf_inward inward = BAKE_SDF_INWARD_AUTO; inward <= BAKE_SDF_INWARD_SOLID; inward++) {
        bake_scene scene = make_box_scene(2, true);
        const bool is_room = inward == BAKE_SDF_INWARD_ROOM;
        const bake_sdf_report report =
            check_transformed_sdf(&scene, make_inward_options(inward),
                                  is_room ? compute_unsigned_box_distance : compute_box_distance, 0, 1, 0);
        assert_int_equal(report.filled_count, !is_room);
        scene = make_box_scene(2, false);
        add_box(&scene, make_gray(-0.25), make_gray(0.25), 2, true, make_gray(1));
        assert_int_equal(
            check_transformed_sdf(&scene, make_inward_options(inward), compute_hollow_box_distance, 0, 1, 0)
                .filled_count,
            0);
    }
}

TEST(inward_part_in_an_inward_shell_is_not_evidence_of_a_room) {
    bake_scene scene = make_box_scene(2, true);
    add_sphere(&scene, make_gray(0), 0.1F, 0.5F * PI, 8, true, make_gray(1));
    check_signs(&scene, compute_box_distance);
}

static float compute_air_distance(bake_vec3) {
    return 1;
}

TEST(concave_open_surfaces_keep_their_winding) {
    /* Each bit selects a face of the box: two opposite walls, a corner, a trough, a corridor, and a room without a
     * wall. */
    const uint32_t face_masks[] = {0x0c, 0x15, 0x07, 0x0f, 0x1f};
    for (size_t i = 0; i < 2 * sizeof face_masks / sizeof *face_masks; i++) {
        bake_scene scene = make_box_scene(1, true);
        if (i % 2) add_back_faces(&scene, 6, true);
        for (uint32_t j = 0; j < scene.instance_count; j++)
            scene.instances[j].occluder = !(face_masks[i / 2] >> j % 6 & 1);
        check_signs(&scene, compute_air_distance);
    }
    bake_scene scene = make_empty_scene();
    add_sphere(&scene, make_gray(0), 1, 0.6F * PI, 20, true, make_gray(1));
    check_signs(&scene, compute_air_distance);
    scene = make_box_scene(4, true);
    scene.meshes[0].triangle_count -= 2; /* A window. */
    check_signs(&scene, compute_air_distance);
}

RUN_TESTS(T(unwelded_seams_and_cracks_preserve_the_sign), T(open_sphere_has_an_interior_with_either_winding),
          T(overlaps_form_a_union_and_cavities_are_exterior), T(inward_room_containing_solids_is_a_sheet),
          T(curved_open_surfaces_have_no_interior), T(stacked_boxes_form_one_solid),
          T(gap_in_stacked_boxes_is_a_cavity), T(two_sided_box_is_solid_with_either_triangulation),
          T(bottomless_boxes_on_a_tiled_floor_are_solid), T(partition_is_interior_and_fin_is_a_sheet),
          T(overlapping_boxes_that_share_edges_form_a_union), T(room_with_one_crate_is_air), T(room_with_cracks_is_air),
          T(each_of_many_rooms_is_recognized_by_its_crate), T(inward_option_decides_a_lone_inward_shell),
          T(inward_part_in_an_inward_shell_is_not_evidence_of_a_room), T(concave_open_surfaces_keep_their_winding))
