#include "cli/messages.h"
#include "cli/option.h"
#include "cli/parser.h"
#include "cli/state.h"
#include "io/bytes.h"
#include "options/environment_options.h"
#include "options/mesh_options.h"
#include "product/product.h"
#include "product/product_file.h"
#include "product/prt_product.h"
#include "product/registry.h"
#include "product/sh_product.h"
#include "product/wavelet_product.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static product baked;

static void print_values(const float *values, size_t count) {
    for (size_t i = 0; i < count; i++) printf("%.7g%c", values[i], i + 1 < count ? ' ' : '\n');
}

#define SPACE " \t\r\n"

static bool parse_query(const char *line, size_t length, double *query) {
    for (size_t i = 0; i < length; i++) {
        char *end;
        query[i] = strtod(line, &end);
        if (end == line || !isfinite(query[i]) || !strchr(SPACE, *end)) return false;
        line = end;
    }
    return strspn(line, SPACE) == strlen(line);
}

/* Blank lines and comments are skipped. */
static void process_queries(const product_type *type) {
    size_t length = 1, capacity = 0;
    for (const char *c = type->query_fields; *c; c++) length += *c == ' ';
    char *line = nullptr;
    for (size_t line_number = 1; getline(&line, &capacity, stdin) >= 0; line_number++) {
        const bool has_bom = line_number == 1 && strncmp(line, UTF8_BOM, strlen(UTF8_BOM)) == 0;
        char *text = line + (has_bom ? strlen(UTF8_BOM) : 0);
        *strchrnul(text, '#') = '\0';
        double query[MAX_QUERY_LENGTH];
        if (parse_query(text, 0, query)) continue;
        if (!parse_query(text, length, query))
            cli_fail("standard input, line %zu: expected '%s', %zu numbers separated by spaces", line_number,
                     type->query_fields, length);
        float result[MAX_RESULT_LENGTH];
        const size_t result_length = type->evaluate(&baked, query, result);
        if (result_length == 0) cli_fail("standard input, line %zu: the direction is zero", line_number);
        print_values(result, result_length);
    }
    free(line);
}

static const char *environment;
static uint32_t term_limit = UINT32_MAX;
static float eye[3] = {NAN}, roughness = 0.5F;
static bool radiance;

static void relight_glossy(const bake_prt *prt, const bake_sh *light, bake_vec3 *colors) {
    bake_vec3 *lit =
        cli_allocate(bake_glossy_matrix_count(&prt->glossy), sizeof *lit * prt->band_count * prt->band_count);
    bake_glossy_apply(prt, light, lit);
    for (uint32_t i = 0; i < prt->surface.vertex_count; i++) {
        const bake_vec3 view = bake_normalize(bake_sub(bake_v3(eye[0], eye[1], eye[2]), prt->surface.positions[i]));
        bake_sh arriving;
        bake_glossy_arriving(prt, lit, i, &arriving);
        colors[i] = bake_glossy_reflect(&arriving, prt->surface.normals[i], view, roughness);
    }
    free(lit);
}

static void print_vertices(const bake_surface *surface) {
    bake_vec3 *colors = cli_allocate(surface->vertex_count, sizeof *colors);
    if (baked.kind == PRODUCT_WAVELET) {
        const bake_wavelet_light light =
            cli_read_wavelet_light(environment, get_wavelet_data(&baked)->wavelet.size, term_limit);
        cli_check(bake_wavelet_relight(&get_wavelet_data(&baked)->wavelet, &light, &cli.run, colors, &cli.error),
                  nullptr);
        free(light.terms);
    } else {
        const bake_sh light = cli_read_sh_light(environment, get_prt_data(&baked)->prt.band_count);
        if (cli_is_given("eye"))
            relight_glossy(&get_prt_data(&baked)->prt, &light, colors);
        else
            cli_check(bake_prt_relight_all(&get_prt_data(&baked)->prt, &light, colors, &cli.error), nullptr);
    }
    for (uint32_t i = 0; i < surface->vertex_count; i++) {
        const bake_vec3 p = surface->positions[i], n = surface->normals[i];
        printf("%.9g %.9g %.9g %.7g %.7g %.7g ", p.x, p.y, p.z, n.x, n.y, n.z);
        print_values((float[]){colors[i].x, colors[i].y, colors[i].z}, 3);
    }
    free(colors);
}

static const cli_option mesh_options[] = {
    {"env", CLI_TEXT, &environment, "ENV",
     .help = "the light for a mesh: a sky, a color, or a sky's SH or wavelet file"},
    {}};
static const cli_option wavelet_options[] = {{"terms", CLI_COUNT, &term_limit, "N",
                                              "the light's terms to use on wavelet transport", 1, 1 << 30,
                                              .default_text = "all"},
                                             {}};
static const cli_option glossy_options[] = {
    {"eye", CLI_NUMBERS, eye, "X,Y,Z", "for glossy PRT, print the mean radiance under the GGX lobe, seen from here",
     -1e30, 1e30, 3, .default_text = "none"},
    {"roughness", CLI_NUMBERS, &roughness, "R", "the roughness of that lobe", .high = 1},
    {}};
static const cli_option sh_options[] = {
    {"radiance", CLI_FLAG, &radiance, .help = "for SH, print radiance in place of irradiance / pi"}, {}};

static const cli_command command = {
    .name = "bake-eval",
    .operands = "FILE",
    .summary = "Prints what the shaders give for a baked file, one line for each line of input.\n\n"
               "  file          standard input     output\n"
               "  SH            nx ny nz           r g b (irradiance / pi)\n"
               "  cube          x y z roughness    r g b\n"
               "  skybox        x y z              r g b (also for an irradiance cube)\n"
               "  table         mu roughness       its channels\n"
               "  probes        x y z nx ny nz     r g b (irradiance / pi)\n"
               "  SDF           x y z              the distance\n"
               "  PRT, wavelet  none; needs --env  x y z nx ny nz r g b for each vertex",
    .example = "echo 0 1 0 0.5 | bake-eval sky.ktx2",
    .min_operands = 1,
    .max_operands = 1,
    .tables = {mesh_options, cli_constant_light_options, wavelet_options, glossy_options, sh_options,
               cli_environment_options, cli_exposure_options}};

static void check_options(const char *path) {
    if (baked.surface && !environment) cli_fail_usage("%s is a mesh and needs a light; add --env", path);
    if (!baked.surface) cli_reject_options(mesh_options, "lights PRT and wavelet transport only");
    if (!baked.surface) cli_reject_options(cli_constant_light_options, "is for PRT and wavelet transport only");
    if (baked.kind != PRODUCT_WAVELET) cli_reject_options(wavelet_options, "is for wavelet transport only");
    if (baked.kind != PRODUCT_GLOSSY) cli_reject_options(glossy_options, "is for glossy PRT only");
    if (baked.kind != PRODUCT_SH) cli_reject_options(sh_options, "is for SH files only");
    if (cli_is_given("roughness") && !cli_is_given("eye")) cli_fail_usage("--roughness needs --eye");
    if (!environment) cli_reject_environment_options(CLI_ALREADY_BAKED);
}

static void evaluate_product(const char *path) {
    const product_type *type = get_product_type(baked.kind);
    if (baked.kind == PRODUCT_SH && !radiance) bake_sh_convolve_cosine(get_sh(&baked));
    if (baked.surface)
        print_vertices(baked.surface);
    else if (type->evaluate)
        process_queries(type);
    else if (baked.kind == PRODUCT_CUBE_IMAGE)
        cli_fail("%s is one image of a cube; to evaluate the cube, bake it as .ktx2", path);
    else if (baked.kind == PRODUCT_WAVELET_LIGHT)
        cli_fail("%s is a light; give it as --env to wavelet transport", path);
    else
        cli_fail("%s cannot be evaluated; for probes, give the .json manifest of a bake without --target", path);
}

int main(int argc, const char **argv) {
    cli_parse(&command, argc, argv);
    const char *path = cli.operands[0];
    cli_check(read_product(path, &cli.io, &baked, &cli.error), path);
    check_options(path);
    if (cli_omits_constant_light) discard_constant_light(&baked);
    evaluate_product(path);
    cli_flush_output();
    free_product(&baked);
    return 0;
}
