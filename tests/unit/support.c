#include "support.h"

#include <sys/mman.h>
#include <unistd.h>

void check_close(double actual, double expected, double tolerance, const char *file, int line) {
    if (fabs(actual - expected) <= tolerance) return;
    print_error("%.9g is not within %g of %.9g\n", actual, tolerance, expected);
    _fail(file, line);
}

void check_close_vec3(bake_vec3 actual, bake_vec3 expected, double tolerance, const char *file, int line) {
    check_close(actual.x, expected.x, tolerance, file, line);
    check_close(actual.y, expected.y, tolerance, file, line);
    check_close(actual.z, expected.z, tolerance, file, line);
}

simd_target get_expected_simd_target([[maybe_unused]] bake_simd limit) {
#ifdef __x86_64__
    if (limit == BAKE_SIMD_BEST && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw"))
        return SIMD_AVX512;
    if (limit != BAKE_SIMD_BASELINE && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"))
        return SIMD_AVX2;
#endif
    return SIMD_BASELINE;
}

void assert_simd_rounding_differs([[maybe_unused]] const void *baseline_result,
                                  [[maybe_unused]] const void *best_result, [[maybe_unused]] size_t size) {
#ifdef __OPTIMIZE__
    if (get_expected_simd_target(BAKE_SIMD_BEST) != SIMD_BASELINE)
        assert_memory_not_equal(baseline_result, best_result, size);
#endif
}

bake_bytes copy_to_guarded_buffer(const void *data, size_t size) {
    static uint8_t *pages;
    const size_t page_size = (size_t)sysconf(_SC_PAGESIZE);
    if (!pages) {
        pages = mmap(nullptr, 2 * page_size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (!pages || pages == MAP_FAILED || mprotect(pages + page_size, page_size, PROT_NONE) != 0) abort();
    }
    assert_true(size <= page_size);
    return (bake_bytes){memcpy(pages + page_size - size, data, size), size};
}

bake_vec3 evaluate_white_radiance(bake_vec3) {
    return make_gray(1);
}

bake_vec3 evaluate_linear_radiance(bake_vec3 direction) {
    return bake_add(make_gray(1), direction);
}

bake_environment make_environment(uint32_t height, radiance_fn *radiance) {
    bake_environment environment = {};
    assert_ok(bake_texture_create(bake_image_shape(2 * height, height, 3), &environment.image, nullptr));
    for (uint32_t i = 0; i < 2 * height * height; i++)
        get_rgb_texels(&environment.image)[i] =
            radiance(bake_environment_direction(&environment, i % (2 * height), i / (2 * height)));
    return environment;
}

static bake_vec3 evaluate_dim_radiance(bake_vec3 d) {
    return bake_scale(evaluate_linear_radiance(d), 0.02F + 0.015F * sinf(20 * d.x) * sinf(17 * d.y));
}

bake_environment make_high_contrast_environment(uint32_t height) {
    bake_environment environment = make_environment(height, evaluate_dim_radiance);
    bake_vec3 *pixels = get_rgb_texels(&environment.image);
    const size_t width = environment.image.width;
    pixels[height / 3 * width + width / 5] = bake_v3(90000, 100, 100);
    pixels[height / 3 * width + width / 5 + 3] = bake_v3(100, 100, 70000);
    pixels[2 * width + 7] = bake_v3(1000, 400000, 1000);
    pixels[height * 3 / 4 * width] = make_gray(3000);
    return environment;
}

double compute_pixel_solid_angle(const bake_environment *environment, uint32_t row) {
    const double step = BAKE_PI / environment->image.height;
    return (cos(row * step) - cos((row + 1) * step)) * 2 * BAKE_PI / environment->image.width;
}

bake_vec3 integrate_environment(const bake_environment *environment) {
    double sum[3] = {0, 0, 0};
    for (size_t i = 0; i < 3 * bake_texture_texel_count(&environment->image); i++)
        sum[i % 3] += environment->image.texels[i] *
                      compute_pixel_solid_angle(environment, (uint32_t)(i / 3 / environment->image.width));
    return bake_v3((float)sum[0], (float)sum[1], (float)sum[2]);
}

/* The cube map face table of the OpenGL specification, independent of the library's implementation. */
bake_vec3 compute_texel_direction(uint32_t size, size_t index) {
    const size_t row = index / size;
    const float u = 2 * ((float)(index % size) + 0.5F) / (float)size - 1,
                v = 2 * ((float)(row % size) + 0.5F) / (float)size - 1;
    const bake_vec3 faces[6] = {{1, -v, -u}, {-1, -v, u}, {u, 1, v}, {u, -1, -v}, {u, -v, 1}, {-u, -v, -1}};
    return bake_normalize(faces[row / size]);
}

static double compute_corner_solid_angle(uint32_t size, size_t x, size_t y) {
    const double u = 2.0 * (double)x / size - 1, v = 2.0 * (double)y / size - 1;
    return atan2(u * v, sqrt(1 + u * u + v * v));
}

bake_vec3 integrate_cube(const bake_texture *level) {
    const uint32_t n = level->width;
    double sum[3] = {0, 0, 0};
    for (size_t i = 0; i < (size_t)18 * n * n; i++) {
        const size_t x = i / 3 % n, y = i / 3 / n % n;
        sum[i % 3] +=
            level->texels[i] * (compute_corner_solid_angle(n, x, y) - compute_corner_solid_angle(n, x + 1, y) -
                                compute_corner_solid_angle(n, x, y + 1) + compute_corner_solid_angle(n, x + 1, y + 1));
    }
    return bake_v3((float)sum[0], (float)sum[1], (float)sum[2]);
}

double evaluate_reference_ndf(bake_lobe lobe, double alpha, double cosine_squared) {
    const double a2 = alpha * alpha, c2 = cosine_squared, gamma = lobe.kind == BAKE_LOBE_GTR ? lobe.gamma : 2;
    if (lobe.kind == BAKE_LOBE_BECKMANN) return exp((c2 - 1) / (c2 * a2)) / (BAKE_PI * a2 * c2 * c2);
    if (lobe.kind == BAKE_LOBE_CHARLIE) return (2 + 1 / alpha) * pow(1 - c2, 0.5 / alpha) / (2 * BAKE_PI);
    if (alpha == 1) return 1 / BAKE_PI;
    const double scale = gamma == 1 ? 1 / log(a2) : (gamma - 1) / (1 - pow(a2, 1 - gamma));
    return scale * (a2 - 1) / BAKE_PI / pow(1 + (a2 - 1) * c2, gamma);
}

bake_scene make_empty_scene(void) {
    return (bake_scene){.meshes = calloc(512, sizeof(bake_mesh)), .instances = calloc(512, sizeof(bake_instance))};
}

bake_instance *add_instance(bake_scene *scene, uint32_t mesh) {
    bake_instance *instance = &scene->instances[scene->instance_count++];
    *instance = (bake_instance){.mesh = mesh, .axes = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    return instance;
}

/* The caller fills in the positions, in row-major order. */
static bake_mesh *add_grid(bake_scene *scene, uint32_t column_count, uint32_t row_count, bake_vec3 albedo) {
    bake_mesh *mesh = &scene->meshes[scene->mesh_count++];
    *mesh = (bake_mesh){(column_count + 1) * (row_count + 1), 2 * column_count * row_count, .material = {albedo}};
    mesh->positions = calloc(mesh->vertex_count, sizeof(bake_vec3));
    mesh->indices = calloc(mesh->triangle_count, 3 * sizeof(uint32_t));
    for (uint32_t i = 0; i < column_count * row_count; i++) {
        const uint32_t a = i / column_count * (column_count + 1) + i % column_count, b = a + column_count + 1;
        memcpy(mesh->indices + (size_t)6 * i, (uint32_t[]){a, a + 1, b + 1, a, b + 1, b}, 6 * sizeof(uint32_t));
    }
    return mesh;
}

bake_instance *add_quad(bake_scene *scene, bake_vec3 corner, bake_vec3 edge_u, bake_vec3 edge_v, uint32_t cell_count,
                        bake_vec3 albedo) {
    bake_vec3 *position = add_grid(scene, cell_count, cell_count, albedo)->positions;
    for (uint32_t y = 0; y <= cell_count; y++)
        for (uint32_t x = 0; x <= cell_count; x++)
            *position++ = bake_add_scaled(bake_add_scaled(corner, edge_u, (float)x / (float)cell_count), edge_v,
                                          (float)y / (float)cell_count);
    return add_instance(scene, scene->mesh_count - 1);
}

void add_box(bake_scene *scene, bake_vec3 min_corner, bake_vec3 max_corner, uint32_t cell_count, bool faces_inward,
             bake_vec3 albedo) {
    const bake_vec3 size = bake_sub(max_corner, min_corner),
                    edges[3] = {{size.x, 0, 0}, {0, size.y, 0}, {0, 0, size.z}};
    for (int axis = 0; axis < 3; axis++) {
        const bake_vec3 a = edges[(axis + (faces_inward ? 2 : 1)) % 3], b = edges[(axis + (faces_inward ? 1 : 2)) % 3];
        add_quad(scene, min_corner, b, a, cell_count, albedo);
        add_quad(scene, bake_add(min_corner, edges[axis]), a, b, cell_count, albedo);
    }
}

bake_instance *add_sphere(bake_scene *scene, bake_vec3 center, float radius, float max_polar_angle, uint32_t ring_count,
                          bool faces_inward, bake_vec3 albedo) {
    bake_vec3 *position = add_grid(scene, 2 * ring_count, ring_count, albedo)->positions;
    for (uint32_t y = 0; y <= ring_count; y++)
        for (uint32_t x = 0; x <= 2 * ring_count; x++) {
            const float polar_angle = max_polar_angle * (float)y / (float)ring_count,
                        ring_radius = fmaxf(sinf(polar_angle), 0);
            const float azimuth =
                (faces_inward ? -1.0F : 1.0F) * (float)BAKE_PI * (float)(x % (2 * ring_count)) / (float)ring_count;
            *position++ = bake_add_scaled(
                center, bake_v3(ring_radius * sinf(azimuth), -cosf(polar_angle), ring_radius * cosf(azimuth)), radius);
        }
    return add_instance(scene, scene->mesh_count - 1);
}
