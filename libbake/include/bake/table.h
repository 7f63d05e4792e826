/* BRDF tables with Schlick's Fresnel term. */
#pragma once
#include <bake/lobe.h>
#include <bake/texture.h>

#define BAKE_TABLE_MAX_SIZE 4096U

typedef enum bake_table_kind {
    BAKE_TABLE_SPLIT_SUM,   /* (scale, bias): reflectance is f0 * scale + bias. */
    BAKE_TABLE_KULLA_CONTY, /* (E, Eavg of that row): the albedo at f0 = 1, and 2 * integral of E mu. */
} bake_table_kind;

typedef enum bake_masking {
    BAKE_MASKING_CORRELATED, /* Height-correlated Smith. */
    BAKE_MASKING_SEPARABLE,  /* Separable Smith. */
    BAKE_MASKING_SCHLICK,    /* Schlick's fit with k = alpha / 2 (Karis 2013). */
} bake_masking;

typedef struct bake_table_options {
    bake_table_kind kind;    /* Default split-sum. */
    uint32_t size;           /* [2, 4096]. Default 128. */
    bake_lobe lobe;          /* Default GGX. */
    bake_masking masking;    /* Default correlated. Sheen ignores it and uses Neubelt's visibility. */
    bool roughness_is_alpha; /* Rows step through alpha itself. Default false. */
} bake_table_options;

BAKE_API bake_table_options bake_table_default_options(void);

/* u is n.v and v is perceptual roughness, both at texel centers; the first row is the smoothest. */
BAKE_API bake_status bake_table(const bake_table_options *options, const bake_run *run, bake_texture *out,
                                bake_error *error);
