#include "preview/contact_sheet.h"

#include <bake/color.h>
#include <bake/cube.h>

#include "bakers/probes/grid.h"
#include "cli/messages.h"
#include "cli/state.h"
#include "core/parallel.h"
#include "environment/face_names.h"
#include "io/path.h"
#include "preview/landscape.h"
#include "preview/mesh_views.h"
#include "preview/text.h"
#include "product/cube_product.h"
#include "product/probes_product.h"
#include "product/prt_product.h"
#include "product/registry.h"
#include "product/sdf_product.h"
#include "product/sh_product.h"
#include "product/wavelet_product.h"

#include <stdio.h>
#include <stdlib.h>

constexpr int GAP = 4;
constexpr int HEADER = 2 * TEXT_LINE_HEIGHT + 10;
constexpr int LABEL_SIZE = 80;

/* A grid of tiles. */
typedef struct contact_sheet {
    uint32_t columns, rows, tile;
    /* Linear color at (u, v) in [0, 1] within a tile. */
    bake_vec3 (*paint)(const struct contact_sheet *sheet, uint32_t column, uint32_t row, float u, float v);
    void (*label)(const struct contact_sheet *sheet, uint32_t column, uint32_t row, char *text);
    const product *baked;
    float exposure;
    uint32_t first_column, first_row, tile_height; /* Tiles are square if tile_height is 0. */
    bake_vec3 *pixels;                             /* Rendered tiles, for meshes. */
    bake_bitmap image;
} contact_sheet;

static bake_vec3 tone_map(const contact_sheet *sheet, bake_vec3 radiance) {
    const bake_vec3 c = bake_scale(bake_max(radiance, bake_v3(0, 0, 0)), sheet->exposure);
    return bake_scale(c, 1 / (1 + bake_largest(c)));
}

static bake_vec3 fetch_texel(const bake_texture *level, size_t layer, float u, float v) {
    const size_t x = (size_t)(u * (float)level->width), y = (size_t)(v * (float)level->height),
                 channels = level->channel_count;
    const float *texel = level->texels + ((layer * level->height + y) * level->width + x) * channels;
    return bake_v3(texel[0], texel[channels > 1], channels == 2 ? 0 : texel[channels > 2 ? 2 : 0]);
}

/* One column per face and one row per level. */
static bake_vec3 paint_cube(const contact_sheet *sheet, uint32_t column, uint32_t row, float u, float v) {
    const bake_texture level = bake_texture_level(&sheet->baked->texture, row);
    return tone_map(sheet, fetch_texel(&level, column, u, v));
}

static void label_cube(const contact_sheet *sheet, uint32_t column, uint32_t row, char *text) {
    const int length = snprintf(text, LABEL_SIZE, "%s  level %u, %u px", face_labels[column], row,
                                bake_texture_level(&sheet->baked->texture, row).width);
    if (sheet->baked->kind == PRODUCT_PREFILTERED)
        snprintf(text + length, LABEL_SIZE - (size_t)length, ", r %.2f",
                 bake_level_roughness(get_prefilter_options(sheet->baked), row));
}

static bake_vec3 paint_sh(const contact_sheet *sheet, uint32_t column, uint32_t row, float u, float v) {
    bake_sh sh;
    sh.band_count = get_sh(sheet->baked)->band_count;
    for (uint32_t i = 0; i < sh.band_count * sh.band_count; i++)
        sh.coefficients[i] = get_sh(sheet->baked)->coefficients[i];
    if (row) bake_sh_convolve_cosine(&sh);
    return tone_map(sheet, bake_sh_evaluate(&sh, bake_cube_direction(column, u, v)));
}

static void label_sh(const contact_sheet *, uint32_t column, uint32_t row, char *text) {
    snprintf(text, LABEL_SIZE, "%s  %s", face_labels[column], row ? "irradiance" : "radiance");
}

static uint32_t get_slice_index(uint32_t column_index, uint32_t column_count, uint32_t count) {
    return (2 * column_index + 1) * count / (2 * column_count);
}

/* A 2D image, or some slices of a volume in an engine's layout. */
static bake_vec3 paint_image(const contact_sheet *sheet, uint32_t column, uint32_t, float u, float v) {
    return tone_map(sheet, fetch_texel(&sheet->baked->texture,
                                       get_slice_index(column, sheet->columns, sheet->baked->texture.depth), u, v));
}

static void label_image(const contact_sheet *sheet, uint32_t column, uint32_t row, char *text) {
    const bake_texture *t = &sheet->baked->texture;
    snprintf(text, LABEL_SIZE, t->depth > 1 ? "%u x %u, slice %u" : "%u x %u", t->width, t->height,
             row + get_slice_index(column, sheet->columns, t->depth));
}

/* Slices across x, y and z, a row each: warm outside and cool inside, with contours. */
static bake_vec3 paint_sdf(const contact_sheet *sheet, uint32_t column, uint32_t row, float u, float v) {
    const bake_sdf *sdf = get_sdf(sheet->baked);
    const double sizes[3] = {sdf->distances.width, sdf->distances.height, sdf->distances.depth};
    const double longest = fmax(sizes[0], fmax(sizes[1], sizes[2]));
    const uint32_t u_axis = row == 0 ? 2 : 0, v_axis = row == 1 ? 2 : 1;
    double position[3], point[3];
    position[row] = sizes[row] * (column + 1) / (sheet->columns + 1);
    position[u_axis] = sizes[u_axis] / 2 + (u - 0.5) * longest;
    position[v_axis] = sizes[v_axis] / 2 + (row == 1 ? v - 0.5 : 0.5 - v) * longest;
    for (int axis = 0; axis < 3; axis++) {
        if (position[axis] < 0 || position[axis] > sizes[axis]) return bake_v3(0, 0, 0);
        point[axis] = sdf->low[axis] + position[axis] * sdf->voxel_size;
    }
    const float pixels = (float)(bake_sdf_sample(sdf, point) / (sdf->voxel_size * longest) * sheet->tile);
    const float shade = (0.35F + 0.65F * expf(-fabsf(pixels) / 40)) * (0.85F + 0.15F * cosf(0.8F * pixels));
    const bake_vec3 fill_rectangle =
        bake_scale(pixels < 0 ? bake_v3(0.08F, 0.3F, 0.75F) : bake_v3(0.85F, 0.45F, 0.15F), shade);
    return bake_add_scaled(fill_rectangle, bake_sub(bake_v3(1, 1, 1), fill_rectangle), bake_maxf(1 - fabsf(pixels), 0));
}

static void label_sdf(const contact_sheet *sheet, uint32_t column, uint32_t row, char *text) {
    const bake_sdf *sdf = get_sdf(sheet->baked);
    const double sizes[3] = {sdf->distances.width, sdf->distances.height, sdf->distances.depth};
    const double position = sdf->low[row] + sdf->voxel_size * sizes[row] * (column + 1) / (sheet->columns + 1);
    snprintf(text, LABEL_SIZE, "%c = %.4g", 'x' + row, position);
}

/* Each grid has two rows. */
static probe_grid get_row_grid(const bake_probes *probes, uint32_t row) {
    probe_grid grid = find_probe_grid(probes, 0);
    for (uint32_t i = 0; i < row / 2; i++) grid = find_probe_grid(probes, grid.first + grid.count);
    return grid;
}

/* Layers of probes from the bottom up, as seen from above: the light on upward normals, then on downward ones. */
static bake_vec3 paint_probes(const contact_sheet *sheet, uint32_t column, uint32_t row, float u, float v) {
    const bake_probes *probes = get_probes(sheet->baked);
    const probe_grid grid = get_row_grid(probes, row);
    const uint32_t *n = grid.size, y = get_slice_index(column, sheet->columns, n[1]);
    const uint32_t probe =
        get_probe_index(&grid, (probe_cell){{(uint32_t)(u * (float)n[0]), y, (uint32_t)(v * (float)n[2])}});
    if (!bake_probe_is_valid(probes, probe)) return bake_v3(0.3F, 0, 0.3F);
    return tone_map(sheet, bake_probe_irradiance(probes, probe, bake_v3(0, row % 2 ? -1 : 1, 0)));
}

static void label_probes(const contact_sheet *sheet, uint32_t column, uint32_t row, char *text) {
    const probe_grid grid = get_row_grid(get_probes(sheet->baked), row);
    snprintf(text, LABEL_SIZE, "grid %u, layer %u, facing %s", row / 2,
             get_slice_index(column, sheet->columns, grid.size[1]), row % 2 ? "down" : "up");
}

/* One column per channel, with gray levels equal to the values. */
static bake_vec3 paint_table(const contact_sheet *sheet, uint32_t column, uint32_t, float u, float v) {
    float channels[4];
    bake_texture_sample(&sheet->baked->texture, u, v, channels);
    const float gray = bake_srgb_to_linear(channels[column] * sheet->exposure);
    return bake_v3(gray, gray, gray);
}

static void label_table(const contact_sheet *sheet, uint32_t column, uint32_t row, char *text) {
    static const char *const names[2][3] = {{"scale", "bias", "sheen"}, {"E", "Eavg", "unused"}};
    snprintf(text, LABEL_SIZE, "%s: n.v to the right, roughness down",
             names[sheet->baked->kind == PRODUCT_KULLA_CONTY][(column + row) % 3]);
}

static bake_vec3 paint_mesh(const contact_sheet *sheet, uint32_t column, uint32_t row, float u, float v) {
    const bake_texture views = {sheet->tile, sheet->tile, 6, 1, 1, 3, &sheet->pixels->x};
    return bake_scale(fetch_texel(&views, 3 * row + column, u, v), sheet->exposure);
}

static void label_mesh(const contact_sheet *, uint32_t column, uint32_t row, char *text) {
    snprintf(text, LABEL_SIZE, "from %s, under %s", face_labels[(size_t)2 * column],
             row ? "a sun and sky" : "a white sky");
}

static void relight_mesh(const product *baked, const bake_environment *environment, bake_vec3 *colors) {
    if (baked->kind == PRODUCT_WAVELET) {
        bake_wavelet_sky *prepared;
        bake_wavelet_light light;
        cli_check(bake_wavelet_sky_create(environment, get_wavelet_data(baked)->wavelet.size, &cli.run, &prepared,
                                          &cli.error),
                  nullptr);
        cli_check(bake_wavelet_light_from_sky(prepared, nullptr, 1000, &light, &cli.error), nullptr);
        cli_check(bake_wavelet_relight(&get_wavelet_data(baked)->wavelet, &light, &cli.run, colors, &cli.error),
                  nullptr);
        bake_wavelet_sky_free(prepared);
        free(light.terms);
    } else {
        bake_sh light;
        cli_check(bake_sh_project(environment, get_prt_data(baked)->prt.band_count, &cli.run, &light, &cli.error),
                  nullptr);
        cli_check(bake_prt_relight_all(&get_prt_data(baked)->prt, &light, colors, &cli.error), nullptr);
    }
}

static bake_vec3 *render_mesh(const product *baked, uint32_t tile) {
    const bake_surface *surface = baked->surface;
    bake_vec3 *pixels = cli_allocate((size_t)6 * tile * tile, sizeof *pixels),
              *colors = cli_allocate(surface->vertex_count, sizeof *colors);
    float white[3] = {0.9F, 0.9F, 0.9F};
    bake_environment environments[2] = {{.image = {1, 1, 1, 1, 1, 3, white}}, generate_landscape(256)};
    bake_image_expose(&environments[1].image, 0.3F, INFINITY);
    for (size_t i = 0; i < 2; i++) {
        relight_mesh(baked, &environments[i], colors);
        draw_mesh_views(surface, colors, tile, pixels + i * 3 * tile * tile);
    }
    bake_environment_free(&environments[1]);
    free(colors);
    return pixels;
}

/* Between the mean and the geometric mean, so that a sun does not leave the rest black. */
static float choose_exposure(const bake_texture *texture) {
    const size_t count = bake_texture_texel_count(texture) * texture->channel_count;
    double sum = 0;
    for (size_t i = 0; i < count; i++) sum += sqrtf(fabsf(texture->texels[i]));
    return sum > 0 ? (float)pow((double)count / sum, 2) * 0.7F : 1;
}

/* The preview's environments give at most about 1, whereas the constant light has the scene's units. */
static float choose_mesh_exposure(const product *baked) {
    if (!*baked->constant_light) return 1;
    const bake_texture values = {baked->surface->vertex_count, 1, 1, 1, 1, 3, (float *)*baked->constant_light};
    return 1 / (1 + 1 / choose_exposure(&values));
}

static contact_sheet create_cube_layout(const product *baked, sheet_options options) {
    const bake_texture *cube = &baked->texture;
    const uint32_t level = options.level < cube->level_count ? options.level : cube->level_count;
    return (contact_sheet){options.face ? 1 : 6,
                           level ? 1 : cube->level_count,
                           options.face && level ? 768 : 192,
                           paint_cube,
                           label_cube,
                           baked,
                           choose_exposure(cube),
                           .first_column = options.face ? options.face - 1 : 0,
                           .first_row = level ? level - 1 : 0};
}

static contact_sheet create_layout(const product *baked, sheet_options options) {
    const bake_texture *texture = &baked->texture;
    if (baked->kind == PRODUCT_SH)
        return (contact_sheet){
            6, 2, 192, paint_sh, label_sh, baked, .exposure = 1 / bake_luminance(bake_sh_mean(get_sh(baked)))};
    if (baked->surface)
        return (contact_sheet){
            3, 2, 384, paint_mesh, label_mesh, baked, choose_mesh_exposure(baked), .pixels = render_mesh(baked, 384)};
    if (baked->kind == PRODUCT_SDF) return (contact_sheet){5, 3, 256, paint_sdf, label_sdf, baked, .exposure = 1};
    if (baked->kind == PRODUCT_PROBES)
        return (contact_sheet){5,
                               2 + 2 * get_probes(baked)->nested_count,
                               256,
                               paint_probes,
                               label_probes,
                               baked,
                               .exposure = 1 / bake_probes_typical_light(get_probes(baked))};
    if (baked->kind == PRODUCT_SPLIT_SUM || baked->kind == PRODUCT_KULLA_CONTY)
        return (contact_sheet){texture->channel_count, 1, 384, paint_table, label_table, baked, .exposure = 1};
    if (texture->face_count == 6) return create_cube_layout(baked, options);
    const uint32_t columns = texture->depth < 6 ? texture->depth : 6, tile = 960 / columns;
    return (contact_sheet){
        columns,
        1,
        tile,
        paint_image,
        label_image,
        baked,
        choose_exposure(texture),
        .tile_height = (uint32_t)bake_clampf((float)tile * (float)texture->height / (float)texture->width, 32, 960)};
}

static bake_status paint_line(void *user, size_t line, uint32_t, bake_error *) {
    const contact_sheet *sheet = user;
    const uint32_t row = (uint32_t)line / sheet->tile_height, y = (uint32_t)line % sheet->tile_height;
    uint8_t *texel = sheet->image.texels + 4 * (HEADER + line + (size_t)row * GAP) * sheet->image.width;
    for (uint32_t column = 0; column < sheet->columns; column++, texel += (size_t)4 * GAP)
        for (uint32_t x = 0; x < sheet->tile; x++, texel += 4) {
            const bake_vec3 color =
                sheet->paint(sheet, sheet->first_column + column, sheet->first_row + row,
                             ((float)x + 0.5F) / (float)sheet->tile, ((float)y + 0.5F) / (float)sheet->tile_height);
            texel[0] = bake_linear_to_srgb8(color.x);
            texel[1] = bake_linear_to_srgb8(color.y);
            texel[2] = bake_linear_to_srgb8(color.z);
        }
    return BAKE_OK;
}

static void label_tile(const contact_sheet *sheet, uint32_t column, uint32_t row) {
    char label[LABEL_SIZE];
    sheet->label(sheet, sheet->first_column + column, sheet->first_row + row, label);
    draw_text(&sheet->image, column * (sheet->tile + GAP), HEADER + row * (sheet->tile_height + GAP), 1, label);
}

bake_bitmap draw_sheet(const product *baked, const char *name, sheet_options options) {
    contact_sheet sheet = create_layout(baked, options);
    sheet.exposure *= options.gain;
    if (!sheet.tile_height) sheet.tile_height = sheet.tile;
    bake_bitmap image = {sheet.columns * (sheet.tile + GAP) - GAP,
                         HEADER + sheet.rows * (sheet.tile_height + GAP) - GAP, nullptr};
    image.texels = cli_allocate((size_t)image.width * image.height, 4);
    for (size_t i = 0; i < (size_t)image.width * image.height; i++) image.texels[4 * i + 3] = 255;
    sheet.image = image;
    cli_check(parallel_for(&cli.run, nullptr, (size_t)sheet.rows * sheet.tile_height, paint_line, &sheet, &cli.error),
              nullptr);
    for (uint32_t i = 0; i < sheet.rows * sheet.columns; i++) label_tile(&sheet, i % sheet.columns, i / sheet.columns);
    char title[256];
    snprintf(title, sizeof title, "%s: %s", get_base_name(name), get_product_name(baked->kind));
    draw_text(&image, 0, 0, 2, title);
    free(sheet.pixels);
    return image;
}
