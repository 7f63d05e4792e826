/* The storage conventions of each engine. A target never changes where the light is in the world. */
#pragma once
#include <bake/prefilter.h>

#include "container/cube_lookup.h"

typedef enum sh_basis {
    BASIS_PLAIN,
    BASIS_CONDON_SHORTLEY, /* Odd orders are negated. */
    BASIS_POLYNOMIAL,      /* Constants folded in; at most 3 bands. */
    BASIS_COUNT
} sh_basis;

/* What an SH file's coefficients are. */
typedef struct sh_style {
    bool irradiance; /* Convolved to irradiance / pi, and not radiance. */
    sh_basis basis;
    cube_lookup lookup;
} sh_style;

/* What a split-sum table's third channel holds: the albedo of Charlie sheen, with either meaning of roughness. */
typedef enum sheen_channel { SHEEN_NONE, SHEEN_ALPHA_SQUARED, SHEEN_ALPHA_LINEAR } sheen_channel;

typedef struct table_style {
    bool transposed; /* u is roughness and v is n.v. */
    bool bias_first; /* (bias, scale + bias), and not (scale, bias). */
    sheen_channel sheen;
} table_style;

typedef struct cube_style {
    /* What the engine's loader accepts, as word lists. The first format is the default. */
    const char *containers, *formats, *compressions;
    cube_lookup lookup;
    bake_roughness_curve curve;
    uint32_t max_level_count; /* Of the default mip chain; 0 for no limit. */
    uint32_t min_level_size;  /* The default mip chain ends at this size. */
    bool is_cmgen_compatible; /* SH is windowed, and KTX1 has cmgen's header and carries the SH. */
} cube_style;

typedef struct volume_style {
    const char *extension, *format;
    cube_lookup lookup;   /* Unity's importers negate x, to make a model left-handed. */
    bool has_unit_box;    /* Distances are in units of the box's longest side. */
    bool has_import_file; /* Godot's .import sidecar. */
} volume_style;

typedef enum probe_layout { PROBES_NATIVE, PROBES_BEVY, PROBES_THREEJS } probe_layout;

/* The products that a target has conventions for. TARGET_IBL covers cubes, SH and tables. */
typedef enum target_feature { TARGET_IBL = 1, TARGET_SDF = 2, TARGET_PROBES = 4 } target_feature;

typedef struct engine_target {
    const char *name;
    unsigned features;
    cube_style cube;
    sh_style sh;
    table_style table;
    volume_style sdf;
    probe_layout probes;
} engine_target;

/* Returns target `index` among those with `feature`, or nullptr past the last. Index 0 is bake's own conventions. */
const engine_target *get_engine_target(target_feature feature, uint32_t index);

uint32_t get_default_level_count(const cube_style *style, uint32_t size);

/* Whether `list`, in which each word is followed by a space, contains `word`. A nullptr list contains every word. */
bool list_contains(const char *list, const char *word);
