#include "light_fixture.h"

constexpr uint32_t MAX_TRIANGLE_COUNT = 1024;

typedef struct area_fixture {
    light_fixture base;
    uint32_t triangle_count;
    emitter emitters[MAX_TRIANGLE_COUNT];
    bake_mat3 corners[MAX_TRIANGLE_COUNT]; /* In tracer space. */
    const bake_vec3 *pdf_normal;           /* Replaces the receiver's normal in the pdf, unless it is nullptr. */
} area_fixture;

static bake_material *make_emissive(bake_scene *scene, const bake_instance *instance, float radiance) {
    bake_material *material = &scene->meshes[instance->mesh].material;
    material->emission = make_gray(radiance);
    return material;
}

static void build_area_fixture(area_fixture *fixture) {
    const bake_scene *scene = &fixture->base.scene;
    build_fixture(&fixture->base);
    for (uint32_t i = 0; i < scene->instance_count; i++)
        for (uint32_t triangle = 0; triangle < scene->meshes[scene->instances[i].mesh].triangle_count; triangle++) {
            if (fixture->triangle_count >= MAX_TRIANGLE_COUNT) abort();
            fixture->emitters[fixture->triangle_count] = (emitter){i, triangle};
            fixture->corners[fixture->triangle_count++] =
                get_triangle_vertices(fixture->base.traced.tracer, i, triangle);
        }
}

/* Quads, one double-sided and one mirrored, and instances of a bowl that are stretched, sheared, mirrored and
 * flattened.
 */
static void build_mixed_emitters(area_fixture *fixture, uint32_t ring_count) {
    *fixture = (area_fixture){.base.scene = make_empty_scene()};
    bake_scene *scene = &fixture->base.scene;
    for (uint32_t i = 0; i < 5; i++) {
        bake_instance *quad =
            add_quad(scene, bake_scale(get_random_vector(1, i), 3), bake_scale(get_random_vector(2, i), 3),
                     bake_scale(get_random_vector(3, i), 3), 1 + i % 2, make_gray(0));
        make_emissive(scene, quad, 1 + (float)i)->double_sided = i == 1;
        if (i == 2) quad->axes.x.x = -1;
    }
    const bake_instance *bowl = add_sphere(scene, bake_v3(0.5F, 2, 0), 1.5F, 0.9F, ring_count, false, make_gray(0));
    make_emissive(scene, bowl, 2);
    const bake_mat3 axes[] = {{{2, 0, 0}, {0, 0, 0.7F}, {0, -0.5F, 0}},
                              {{-1, 0, 0}, {0.6F, 1, 0}, {0, 0.3F, 1}},
                              {{1, 0, 0}, {0, 0, 0}, {0, 0, 1}}};
    for (uint32_t i = 0; i < 3; i++) {
        bake_instance *instance = add_instance(scene, bowl->mesh);
        instance->axes = axes[i];
        instance->origin = bake_scale(get_random_vector(6, i), 2.5F);
    }
    build_area_fixture(fixture);
}

/* Moller and Trumbore 1997. */
static ray_hit intersect_triangle(const area_fixture *fixture, uint32_t index, bake_vec3 direction) {
    const bake_mat3 *corners = &fixture->corners[index];
    const bake_vec3 edge_u = bake_sub(corners->y, corners->x), edge_v = bake_sub(corners->z, corners->x),
                    offset = bake_sub(fixture->base.origin, corners->x), p = bake_cross(direction, edge_v),
                    q = bake_cross(offset, edge_u);
    const float scale = 1 / bake_dot(edge_u, p), u = bake_dot(offset, p) * scale, v = bake_dot(direction, q) * scale,
                distance = bake_dot(edge_v, q) * scale;
    return (ray_hit){u >= 0 && v >= 0 && u + v <= 1 && distance > 0,
                     fixture->emitters[index].instance,
                     fixture->emitters[index].triangle,
                     u,
                     v,
                     distance};
}

static light_sample sample_light(const light_fixture *fixture, sample_point point) {
    return sample_area_light(&fixture->lights, fixture->origin, fixture->normal, point);
}

static bake_vec3 sample_direction(const void *user, sample_point point) {
    return sample_light(&((const area_fixture *)user)->base, point).direction;
}

/* Sampling ignores occlusion, so a direction's pdf is the sum over all triangles along it. */
static double evaluate_direction_pdf(const void *user, bake_vec3 direction) {
    const area_fixture *fixture = user;
    const bake_vec3 normal = fixture->pdf_normal ? *fixture->pdf_normal : fixture->base.normal;
    double pdf = 0;
    for (uint32_t i = 0; i < fixture->triangle_count; i++) {
        const ray_hit hit = intersect_triangle(fixture, i, direction);
        if (hit.found)
            pdf += evaluate_area_light(&fixture->base.lights, fixture->base.origin, normal, &hit, direction).pdf;
    }
    return pdf;
}

static double compute_p_value(const area_fixture *fixture) {
    return compute_sampler_p_value(&(direction_sampler){sample_direction, evaluate_direction_pdf, fixture}, 40000);
}

TEST(hierarchy_matches_its_pdf) {
    area_fixture fixture;
    build_mixed_emitters(&fixture, 2);
    assert_true(fixture.base.lights.emitters.instances[6].has_shared_tree);
    set_receiver(&fixture.base, bake_v3(0.3F, -1, 0.2F), (bake_vec3){});
    assert_distribution_matches(compute_p_value(&fixture));
    set_receiver(&fixture.base, bake_v3(-1, -0.4F, 1), bake_v3(1, 2, -1));
    assert_distribution_matches(compute_p_value(&fixture));
    fixture.pdf_normal = &(bake_vec3){0, 1, 0};
    assert_distribution_differs(compute_p_value(&fixture));
    free_fixture(&fixture.base);
}

TEST(quad_matches_its_pdf_from_near_and_far) {
    area_fixture fixture = {.base.scene = make_empty_scene()};
    bake_scene *scene = &fixture.base.scene;
    make_emissive(scene, add_quad(scene, bake_v3(-1, 1, -1), bake_v3(2, 0, 0), bake_v3(1, 0, 3), 1, make_gray(0)), 1);
    build_area_fixture(&fixture);
    const bake_vec3 positions[] = {{0.3F, 0.99F, -0.4F}, {0, 0, 0}, {-1.2F, 0.8F, 0}, {2, -4, 1}};
    for (int i = 0; i < 4; i++) {
        set_receiver(&fixture.base, positions[i], bake_v3(0, 1, 0));
        assert_distribution_matches(compute_p_value(&fixture));
    }
    free_fixture(&fixture.base);
}

TEST(evaluation_repeats_the_pdf_of_sampling_exactly) {
    area_fixture fixture;
    build_mixed_emitters(&fixture, 6);
    uint32_t compared_count = 0;
    for (uint32_t i = 0; i < 2000; i++) {
        set_receiver(&fixture.base, bake_scale(get_random_vector(4, i), 4),
                     i % 4 ? get_random_vector(5, i) : (bake_vec3){});
        const light_sample sample = sample_light(&fixture.base, get_independent_point(i));
        for (uint32_t k = 0; sample.pdf > 0 && k < fixture.triangle_count; k++) {
            ray_hit hit = intersect_triangle(&fixture, k, sample.direction);
            if (!hit.found || fabsf(hit.distance / sample.distance - 1) > 1e-5F) continue;
            if (fminf(fminf(hit.u, hit.v), 1 - hit.u - hit.v) < 1e-3F)
                continue; /* The neighbor may be the sampled one. */
            hit.distance = sample.distance;
            const light_sample evaluated = evaluate_area_light(&fixture.base.lights, fixture.base.origin,
                                                               fixture.base.normal, &hit, sample.direction);
            assert_close(evaluated.pdf, sample.pdf, 0);
            assert_close_vec3(evaluated.value, sample.value, 0);
            compared_count++;
        }
    }
    assert_true(compared_count > 1000);
    free_fixture(&fixture.base);
}

TEST(every_triangle_that_faces_the_receiver_can_be_selected) {
    area_fixture fixture;
    build_mixed_emitters(&fixture, 6);
    const light_fixture *base = &fixture.base;
    uint32_t lit_count = 0;
    for (uint32_t i = 0; i < 200; i++) {
        set_receiver(&fixture.base, bake_scale(get_random_vector(4, i), 4),
                     i % 4 ? get_random_vector(5, i) : (bake_vec3){});
        for (uint32_t k = 0; k < fixture.triangle_count; k++) {
            const bake_vec3 weights = {k % 3 ? 0.01F : 0.98F, k % 3 == 1 ? 0.98F : 0.01F, k % 3 == 2 ? 0.98F : 0.01F},
                            direction =
                                bake_normalize(bake_sub(bake_apply(&fixture.corners[k], weights), base->origin));
            const ray_hit hit = intersect_triangle(&fixture, k, direction);
            if (!hit.found || bake_dot(direction, base->normal) < 0) continue;
            const float cosine = -bake_dot(get_geometric_normal(base->traced.tracer, &hit), direction);
            if (fabsf(cosine) < 1e-4F) continue;
            const light_sample light = evaluate_area_light(&base->lights, base->origin, base->normal, &hit, direction);
            const bool is_lit = cosine > 0 || hit.instance == 1;
            assert_int_equal(light.value.x > 0, is_lit);
            assert_int_equal(light.pdf > 0, is_lit);
            lit_count += is_lit;
        }
    }
    assert_true(lit_count > 10000);
    free_fixture(&fixture.base);
}

static double estimate_irradiance(const light_fixture *fixture, uint32_t sample_count, uint32_t *lit_count) {
    double sum = 0;
    *lit_count = 0;
    for (uint32_t i = 0; i < sample_count; i++) {
        const light_sample sample = sample_light(fixture, sample_sobol(i, 0));
        if (sample.value.x == 0) continue;
        sum += sample.value.x * fmax(bake_dot(sample.direction, fixture->normal), 0) / sample.pdf;
        ++*lit_count;
    }
    return sum / sample_count;
}

/* A sphere above the horizon gives the irradiance pi L (r / d)^2 cos(theta). */
TEST(instances_share_a_tree_and_sum_to_the_closed_form) {
    light_fixture fixture = {.scene = make_empty_scene()};
    bake_scene *scene = &fixture.scene;
    make_emissive(scene, add_sphere(scene, bake_v3(0, 0, 0), 1, (float)BAKE_PI, 64, false, make_gray(0)), 3);
    double expected = 0;
    for (uint32_t i = 0; i < 500; i++) {
        bake_instance *instance = i ? add_instance(scene, 0) : scene->instances;
        const float radius = 0.1F + 0.1F * (float)(i % 4);
        instance->axes = (bake_mat3){{i % 3 ? radius : -radius, 0, 0}, {0, radius, 0}, {0, 0, radius}};
        instance->origin = bake_add(bake_mul(get_random_vector(1, i), bake_v3(30, 1, 30)), bake_v3(0, 2, 0));
        expected += BAKE_PI * 3 * radius * radius * instance->origin.y / pow(bake_length(instance->origin), 3);
    }
    build_fixture(&fixture);
    assert_int_equal(fixture.lights.emitters.tree.light_count, 500);
    set_receiver(&fixture, bake_v3(0, 0, 0), bake_v3(0, 1, 0));
    uint32_t lit_count;
    assert_close(estimate_irradiance(&fixture, 16384, &lit_count) / expected, 1, 0.01);
    assert_true(lit_count > 0.8 * 16384);
    free_fixture(&fixture);
}

/* A quad of 2 x 2 units at height 1, which faces down. Its UVs span [0, 1]. */
static bake_material *add_textured_quad(bake_scene *scene, uint32_t cell_count, const bake_bitmap *bitmap) {
    bake_material *material = make_emissive(
        scene, add_quad(scene, bake_v3(-1, 1, -1), bake_v3(2, 0, 0), bake_v3(0, 0, 2), cell_count, make_gray(0)), 1);
    material->emissive.bitmap = bitmap;
    bake_mesh *mesh = &scene->meshes[scene->mesh_count - 1];
    mesh->uvs = calloc(mesh->vertex_count, sizeof(bake_uv));
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        mesh->uvs[i] = (bake_uv){(mesh->positions[i].x + 1) / 2, (mesh->positions[i].z + 1) / 2};
    return material;
}

/* The texture is white on a centered square with half side a = 1/8, or 1/64 of its area. */
TEST(samples_follow_the_bright_part_of_a_texture) {
    const bake_bitmap bitmap = {1024, 1024, calloc((size_t)1024 * 1024, 4)};
    for (size_t y = 448; y < 576; y++) memset(bitmap.texels + 4 * (1024 * y + 448), 255, (size_t)4 * 128);
    light_fixture fixture = {.scene = make_empty_scene()};
    add_textured_quad(&fixture.scene, 40, &bitmap);
    build_fixture(&fixture);
    set_receiver(&fixture, bake_v3(0, 0, 0), bake_v3(0, 1, 0));
    const double sine = 0.125 / hypot(1, 0.125);
    uint32_t lit_count;
    assert_close(estimate_irradiance(&fixture, 16384, &lit_count) / (4 * sine * atan(sine)), 1, 0.005);
    assert_true(lit_count > 0.75 * 16384);
    free_fixture(&fixture);
    free(bitmap.texels);
}

/* One texel has the smallest value above black. */
TEST(no_emitting_triangle_is_omitted_in_any_wrap_mode) {
    uint32_t emitting_count = 0, omitted_count = 0;
    for (uint32_t i = 0; i < 72; i++) {
        uint8_t texels[7][12][4] = {};
        texels[i % 7][i * 5 % 12][i % 3] = 1;
        const bake_bitmap bitmap = {12, 7, &texels[0][0][0]};
        light_fixture fixture = {.scene = make_empty_scene()};
        const bake_vec3 u = bake_scale(get_random_vector(1, i), 3), v = bake_scale(get_random_vector(2, i), 3);
        add_textured_quad(&fixture.scene, 1 + i % 8, &bitmap)->emissive =
            (bake_map){&bitmap,
                       (bake_wrap)(i % 3),
                       (bake_wrap)(i / 3 % 3),
                       .is_nearest = i % 5 == 0,
                       .has_transform = true,
                       .transform = {{u.x, v.x}, {u.y, v.y}, {u.z, v.z}}};
        build_fixture(&fixture);
        for (uint32_t triangle = 0; triangle < fixture.scene.meshes[0].triangle_count; triangle++) {
            float max_emission = 0;
            for (uint32_t k = 0; k < 256; k++) {
                const sample_point point = sample_sobol(k, triangle);
                const ray_hit hit = {true, 0, triangle, point.u, point.v * (1 - point.u), 1};
                const material_point surface = get_material_point(&fixture.traced, &hit);
                max_emission = fmaxf(max_emission, bake_largest(evaluate_emission(&surface)));
            }
            const bool is_included = is_emitter(&fixture.lights.emitters, (emitter){0, triangle});
            assert_true(is_included || max_emission == 0);
            emitting_count += max_emission > 0;
            omitted_count += !is_included;
        }
        free_fixture(&fixture);
    }
    assert_true(emitting_count > 300 && omitted_count > 2000);
}

RUN_TESTS(T(hierarchy_matches_its_pdf), T(quad_matches_its_pdf_from_near_and_far),
          T(evaluation_repeats_the_pdf_of_sampling_exactly), T(every_triangle_that_faces_the_receiver_can_be_selected),
          T(instances_share_a_tree_and_sum_to_the_closed_form), T(samples_follow_the_bright_part_of_a_texture),
          T(no_emitting_triangle_is_omitted_in_any_wrap_mode))
