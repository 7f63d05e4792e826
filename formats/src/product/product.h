/* The product interface. A product is the contents of a baked file. Reading undoes any engine target's conventions. */
#pragma once
#include <bake/surface.h>

#include "gltf/document.h"
#include "image/pixel_format.h"
#include "io/file.h"
#include "io/file_type.h"
#include "product/shard_stream.h"

#include <stdlib.h>
#include <string.h>

/* The registry's rows. Each product's source file defines its product_type. */
/* clang-format off */
#define FOR_EACH_PRODUCT(X) \
    X(SH, sh_product) \
    X(PREFILTERED, prefiltered_cube_product) \
    X(IRRADIANCE, irradiance_cube_product) \
    X(SKYBOX, skybox_product) \
    X(CUBE_IMAGE, cube_image_product) \
    X(SPLIT_SUM, split_sum_product) \
    X(KULLA_CONTY, kulla_conty_product) \
    X(PRT, prt_product) \
    X(GLOSSY, glossy_prt_product) \
    X(WAVELET, wavelet_product) \
    X(WAVELET_LIGHT, wavelet_light_product) \
    X(SDF, sdf_product) \
    X(PROBES, probes_product) \
    X(PROBE_TEXTURE, probe_texture_product) \
    X(RENDER, render_product) \
    X(SHARD, shard_product)
/* clang-format on */

#define DECLARE_KIND(name, type) PRODUCT_##name,
typedef enum product_kind { FOR_EACH_PRODUCT(DECLARE_KIND) PRODUCT_KIND_COUNT } product_kind;
#undef DECLARE_KIND

typedef struct product {
    product_kind kind;
    cJSON *metadata;
    file_type container_type;
    size_t file_size;
    bool is_foreign;            /* After a failed read: the file has no bake metadata. */
    const pixel_format *format; /* Of a texture product. */
    bake_texture texture;       /* Of a texture product. */
    bake_surface *surface;      /* Of a per-vertex product; it points into `data`. */
    bake_vec3 **constant_light; /* Of a per-vertex product that was read; it points into `data`. */
    void *data;                 /* product_type.data_size bytes. The product's header has a typed accessor. */
} product;

/* What a reader can use besides the product's metadata and texture. */
typedef struct product_source {
    const char *path;
    const io_context *context;
    gltf_document *glb; /* For STORED_AS_GLB. */
} product_source;

typedef enum product_storage { STORED_AS_TEXTURE, STORED_AS_GLB, STORED_AS_JSON, STORED_AS_SHARD } product_storage;

constexpr int MAX_QUERY_LENGTH = 6;
constexpr int MAX_RESULT_LENGTH = 4;

/* The callbacks are optional. */
typedef struct product_type {
    const char *name; /* The metadata's `kind`. */
    product_storage storage;
    size_t data_size;
    /* Completes a product that has its metadata, zeroed data and, if it is stored as one, its texture. */
    bake_status (*read)(const product_source *source, product *out, bake_error *error);
    /* Frees what `data` points to, also after a failed read. */
    void (*free_data)(product *file);
    /* Adds the product's own keys to bake-info's output. */
    void (*describe)(const product *file, cJSON *info);

    const char *query_fields; /* The names of a query's numbers, separated by spaces. */
    /* Writes the result of a query and returns its length, or 0 if the query's direction is zero. */
    size_t (*evaluate)(const product *file, const double *query, float *result);

    const char *shard_tool; /* The command that writes shards of it. */
    /* Writes the shard's part of `data` or, when reading, merges it into `data`. */
    void (*serialize_shard)(shard_stream *stream, bake_shard shard, product *file);
} product_type;

#define DECLARE_TYPE(name, type) extern const product_type type;
FOR_EACH_PRODUCT(DECLARE_TYPE)
#undef DECLARE_TYPE

/* Makes relighting leave out the constant light of a per-vertex product. Does nothing for others. */
static inline void discard_constant_light(const product *file) {
    if (!file->constant_light) return;
    free(*file->constant_light);
    *file->constant_light = nullptr;
}

/* Helpers for `evaluate`. Returns false if the direction is zero. */
static inline bool read_query_direction(const double *query, bake_vec3 *direction) {
    *direction = bake_normalize(bake_v3((float)query[0], (float)query[1], (float)query[2]));
    return bake_length(*direction) > 0;
}

static inline size_t write_color_result(bake_vec3 color, float *result) {
    memcpy(result, &color, sizeof color);
    return 3;
}
