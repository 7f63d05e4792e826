#include "integrator/environment_light.h"

#include "core/memory.h"
#include "environment/latlong.h"
#include "math/scalar.h"
#include "texture/cube.h"

#include <stdlib.h>

constexpr int MAX_ROW_COUNT = 512;

/* Returns the exclusive end of the cell that starts at pixel `first`, along one axis. */
static uint32_t get_cell_end(const environment_light *light, uint32_t first, uint32_t pixel_count) {
    return min_u32(first + (1U << light->cell_size_log2), pixel_count);
}

static float *get_cell_pdf(const environment_light *light, uint32_t x, uint32_t y) {
    return &light->pdfs[(size_t)(y >> light->cell_size_log2) * light->column_count + (x >> light->cell_size_log2)];
}

static double get_cell_solid_angle(const environment_light *light, environment_cell cell) {
    const uint32_t width = light->environment->image.width, height = light->environment->image.height;
    return (light->row_cosines[cell.y] - light->row_cosines[get_cell_end(light, cell.y, height)]) * 2 * BAKE_PI *
           (get_cell_end(light, cell.x, width) - cell.x) / width;
}

/* Stores each cell's energy in `pdfs`, and returns the environment's mean radiance. */
static double sum_cell_energies(const environment_light *light) {
    const bake_texture *image = &light->environment->image;
    double total = 0;
    for (uint32_t y = 0; y < image->height; y++) {
        const float solid_angle =
            (float)((light->row_cosines[y] - light->row_cosines[y + 1]) * 2 * BAKE_PI / image->width);
        for (uint32_t x = 0; x < image->width; x++) {
            const float energy = solid_angle * bake_sum(get_rgb_texels(image)[(size_t)y * image->width + x]);
            *get_cell_pdf(light, x, y) += energy;
            total += energy;
        }
    }
    return total / (4 * BAKE_PI);
}

/* Adds the cells of a square of `size` pixels in Morton order, so that stratifying the distribution's one dimension
 * stratifies both angles. */
static void add_cells(environment_light *light, environment_cell corner, uint32_t size, float threshold) {
    if (corner.x >= light->environment->image.width || corner.y >= light->environment->image.height) return;
    if (size > 1U << light->cell_size_log2) {
        for (uint32_t i = 0; i < 4; i++)
            add_cells(light, (environment_cell){corner.x + i % 2 * (size / 2), corner.y + i / 2 * (size / 2)}, size / 2,
                      threshold);
        return;
    }
    const double solid_angle = get_cell_solid_angle(light, corner);
    float *pdf = get_cell_pdf(light, corner.x, corner.y);
    *pdf = bake_maxf((float)(*pdf / solid_angle) - threshold, 0);
    if (*pdf == 0) return;
    light->cells[light->distribution.count] = corner;
    add_distribution_entry(&light->distribution, *pdf * solid_angle);
}

static void build_cell_distribution(environment_light *light) {
    uint32_t size = 1U << light->cell_size_log2;
    while (size < max_u32(light->environment->image.width, light->environment->image.height)) size *= 2;
    add_cells(light, (environment_cell){0, 0}, size, (float)(1.5 * sum_cell_energies(light)));
    const float total = (float)finalize_distribution(&light->distribution);
    for (uint32_t i = 0; i < light->distribution.count; i++)
        *get_cell_pdf(light, light->cells[i].x, light->cells[i].y) /= total;
}

bool build_environment_light(const bake_environment *environment, environment_light *out) {
    *out = (environment_light){.environment = environment};
    if (!environment) return true;
    const uint32_t height = environment->image.height;
    while (divide_round_up(height, 1U << out->cell_size_log2) > MAX_ROW_COUNT) out->cell_size_log2++;
    out->column_count = divide_round_up(environment->image.width, 1U << out->cell_size_log2);
    const double turns = get_latlong_azimuth(environment, 0) / (2 * BAKE_PI);
    out->azimuth_origin = (float)(turns - ceil(turns));
    const size_t count = (size_t)out->column_count * divide_round_up(height, 1U << out->cell_size_log2);
    out->row_cosines = allocate_array(height + 1, sizeof *out->row_cosines);
    out->pdfs = allocate_array(count, sizeof *out->pdfs);
    out->cells = allocate_array(count, sizeof *out->cells);
    if (!out->row_cosines || !out->pdfs || !out->cells || !init_distribution(&out->distribution, count)) return false;
    for (uint32_t y = 0; y <= height; y++) out->row_cosines[y] = cos(BAKE_PI * y / height);
    build_cell_distribution(out);
    return true;
}

void free_environment_light(environment_light *light) {
    free(light->row_cosines);
    free(light->pdfs);
    free(light->cells);
    free_distribution(&light->distribution);
}

static light_sample make_light_sample(const environment_light *light, bake_vec3 direction, uint32_t x, uint32_t y) {
    const bake_texture *image = &light->environment->image;
    return (light_sample){direction, INFINITY, get_rgb_texels(image)[(size_t)y * image->width + x],
                          *get_cell_pdf(light, x, y)};
}

light_sample sample_environment_light(const environment_light *light, sample_point point) {
    const environment_cell cell = light->cells[sample_distribution(&light->distribution, &point.u)];
    const uint32_t width = light->environment->image.width,
                   bottom = get_cell_end(light, cell.y, light->environment->image.height);
    const float x_offset = point.u * (float)(get_cell_end(light, cell.x, width) - cell.x);
    const double y = light->row_cosines[cell.y] + point.v * (light->row_cosines[bottom] - light->row_cosines[cell.y]);
    uint32_t row = cell.y;
    for (uint32_t next = cell.y + 1; next < bottom; next++) row += y < light->row_cosines[next];
    const float radius = sqrtf((float)(1 - y * y)),
                turns = light->azimuth_origin + ((float)cell.x + x_offset) / (float)width;
    return make_light_sample(light, bake_v3(radius * cos_turns(turns), (float)y, radius * sin_turns(turns)),
                             cell.x + (uint32_t)x_offset, row);
}

/* Returns the pixel's column in `x` and its row in `y`. Signed integers and no branches let a loop over it vectorize.
 */
static inline void find_pixel(float azimuth_origin, float width, float height, bake_vec3 direction, int32_t *x,
                              int32_t *y) {
    const float turns = atan2_turns(direction.z, direction.x) - azimuth_origin + 1, u = turns - (float)(int32_t)turns,
                v = 2 * atan2_turns(sqrtf(direction.x * direction.x + direction.z * direction.z), direction.y);
    *x = (int32_t)bake_maxf(bake_minf(u * width, width - 1), 0);
    *y = (int32_t)bake_maxf(bake_minf(v * height, height - 1), 0);
}

void evaluate_environment_lights(const environment_light *light, light_sample *samples, size_t count) {
    constexpr size_t BLOCK_SIZE = 64;
    const float width = (float)light->environment->image.width, height = (float)light->environment->image.height,
                origin = light->azimuth_origin;
    for (size_t first = 0; first < count; first += BLOCK_SIZE) {
        light_sample *block = samples + first;
        const size_t length = min_u32((uint32_t)(count - first), BLOCK_SIZE);
        float directions[3][BLOCK_SIZE];
        int32_t x[BLOCK_SIZE], y[BLOCK_SIZE];
        for (size_t i = 0; i < length; i++) {
            directions[0][i] = block[i].direction.x;
            directions[1][i] = block[i].direction.y;
            directions[2][i] = block[i].direction.z;
        }
#pragma omp simd
        for (size_t i = 0; i < length; i++)
            find_pixel(origin, width, height, bake_v3(directions[0][i], directions[1][i], directions[2][i]), &x[i],
                       &y[i]);
        for (size_t i = 0; i < length; i++)
            block[i] = make_light_sample(light, block[i].direction, (uint32_t)x[i], (uint32_t)y[i]);
    }
}

light_sample evaluate_environment_light(const environment_light *light, bake_vec3 direction) {
    if (!light->environment) return (light_sample){};
    int32_t x, y;
    find_pixel(light->azimuth_origin, (float)light->environment->image.width, (float)light->environment->image.height,
               direction, &x, &y);
    return make_light_sample(light, direction, (uint32_t)x, (uint32_t)y);
}
