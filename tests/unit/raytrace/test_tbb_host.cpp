// Bakes from an application that uses TBB itself, as Embree does.
#include <bake/render.h>

#include <tbb/global_control.h>
#include <tbb/parallel_for.h>
#include <tbb/task_arena.h>

#include <array>
#include <csetjmp>
#include <cstdarg>
#include <vector>

extern "C" {
#include <cmocka.h>
}

namespace {

constexpr auto parallelism = tbb::global_control::max_allowed_parallelism;

// Returns the radiance of 20,000 coincident emissive triangles that fill the view, or -1 on failure.
float render_emitter(const bake_run &run) {
    std::array<bake_vec3, 3> positions = {{{-9, -9, -1}, {9, -9, -1}, {0, 9, -1}}};
    std::array<bake_vec3, 3> normals = {{{0, 0, 1}, {0, 0, 1}, {0, 0, 1}}};
    std::vector<uint32_t> indices(60000);
    for (size_t i = 0; i < indices.size(); i++) indices[i] = i % 3;
    bake_mesh mesh = {.vertex_count = 3,
                      .triangle_count = 20000,
                      .positions = positions.data(),
                      .normals = normals.data(),
                      .indices = indices.data(),
                      .material = {.emission = {2, 2, 2}}};
    bake_instance instance = {.axes = bake_turn_about_y(0)};
    const bake_scene scene = {.mesh_count = 1, .instance_count = 1, .meshes = &mesh, .instances = &instance};
    bake_render_options options = bake_render_default_options();
    options.width = options.height = options.sample_count = 1;
    bake_texture image;
    if (bake_render(&scene, &options, &run, &image, nullptr) != BAKE_OK) return -1;
    const float radiance = image.texels[0];
    bake_texture_free(&image);
    return radiance;
}

bool record_parallelism(void *user, const char *, double) {
    *static_cast<size_t *>(user) = tbb::global_control::active_value(parallelism);
    return true;
}

void a_bake_keeps_the_parallelism_of_the_host(void **) {
    const tbb::global_control host_limit(parallelism, 5);
    for (const uint32_t thread_count : {1U, 2U}) {
        size_t parallelism_during_bake = 0;
        assert_true(render_emitter({.thread_count = thread_count,
                                    .progress = record_parallelism,
                                    .progress_user = &parallelism_during_bake}) == 2);
        assert_int_equal(parallelism_during_bake, 5);
    }
}

void bakes_run_inside_the_tasks_of_the_host(void **) {
    for (const int slot_count : {1, 2}) {
        std::array<float, 4> radiances = {};
        tbb::task_arena(slot_count).execute([&] {
            tbb::parallel_for(size_t{0}, radiances.size(),
                              [&](size_t i) { radiances[i] = render_emitter({.thread_count = 4}); });
        });
        for (const float radiance : radiances) assert_true(radiance == 2);
    }
}

} // namespace

int main() {
    const CMUnitTest tests[] = {cmocka_unit_test(a_bake_keeps_the_parallelism_of_the_host),
                                cmocka_unit_test(bakes_run_inside_the_tasks_of_the_host)};
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
