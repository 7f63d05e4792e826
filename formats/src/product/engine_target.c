#include "product/engine_target.h"

#include "math/scalar.h"

#include <string.h>

static const engine_target targets[] = {
    {.name = "none",
     .features = TARGET_IBL | TARGET_SDF | TARGET_PROBES,
     .cube = {.max_level_count = 6, .min_level_size = 1},
     .sdf = {.format = "r32f"}},
    {.name = "threejs",
     .features = TARGET_IBL | TARGET_PROBES,
     .cube = {.containers = ".ktx2 ",
              .formats = "rgba16f rgba32f ",
              .compressions = "none zstd ",
              .lookup = LOOKUP_MINUS_X,
              .curve = BAKE_CURVE_QUADRATIC,
              .min_level_size = 8},
     .table = {.transposed = true},
     .probes = PROBES_THREEJS},
    {.name = "bevy",
     .features = TARGET_IBL | TARGET_PROBES,
     .cube = {.containers = ".ktx2 .dds ",
              .formats = "rgb9e5 r11g11b10f rgba16f rgba32f ",
              .lookup = LOOKUP_MINUS_Z,
              .min_level_size = 8},
     .probes = PROBES_BEVY},
    {.name = "filament",
     .features = TARGET_IBL,
     .cube = {.containers = ".ktx ",
              .formats = "r11g11b10f rgba16f rgba32f ",
              .curve = BAKE_CURVE_QUADRATIC,
              .min_level_size = 16,
              .is_cmgen_compatible = true},
     .sh = {.irradiance = true, .basis = BASIS_POLYNOMIAL},
     .table = {.bias_first = true, .sheen = SHEEN_ALPHA_SQUARED}},
    {.name = "babylon",
     .features = TARGET_IBL,
     .cube = {.containers = ".dds ",
              .formats = "rgba16f rgba32f ",
              .lookup = LOOKUP_MINUS_Z,
              .curve = BAKE_CURVE_LOGARITHMIC,
              .min_level_size = 1},
     .sh = {.irradiance = true, .basis = BASIS_CONDON_SHORTLEY, .lookup = LOOKUP_MINUS_Z},
     .table = {.bias_first = true, .sheen = SHEEN_ALPHA_SQUARED}},
    {.name = "gltf",
     .features = TARGET_IBL,
     .cube = {.containers = ".ktx2 ", .formats = "rgba16f rgba32f ", .min_level_size = 16},
     .table = {.sheen = SHEEN_ALPHA_LINEAR}},
    {.name = "unity",
     .features = TARGET_SDF,
     .sdf = {.extension = ".vf", .format = "r32f", .lookup = LOOKUP_MINUS_X, .has_unit_box = true}},
    {.name = "godot", .features = TARGET_SDF, .sdf = {.extension = ".exr", .format = "r16f", .has_import_file = true}},
};

const engine_target *get_engine_target(target_feature feature, uint32_t index) {
    for (size_t i = 0; i < sizeof targets / sizeof *targets; i++)
        if ((targets[i].features & feature) && index-- == 0) return &targets[i];
    return nullptr;
}

uint32_t get_default_level_count(const cube_style *style, uint32_t size) {
    /* A cube below twice min_level_size gets the full chain, as in cmgen. */
    const uint32_t count = bake_full_level_count(size / (size < 2 * style->min_level_size ? 1 : style->min_level_size));
    return style->max_level_count ? min_u32(count, style->max_level_count) : count;
}

bool list_contains(const char *list, const char *word) {
    for (; list && *list; list = strchr(list, ' ') + 1)
        if (strncmp(list, word, strlen(word)) == 0 && list[strlen(word)] == ' ') return true;
    return !list;
}
