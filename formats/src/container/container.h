/* The interface of texture containers, and the helpers that they share. A `subresource` is a level or a face that
 * borrows the texels of the texture. */
#pragma once
#include <bake/texture.h>

#include "image/pixel_format.h"
#include "io/compression.h"
#include "io/file_type.h"

#include <cjson/cJSON.h>
#include <stdio.h>

typedef struct texture_file {
    bake_texture texture; /* Reading drops alpha, unless `keeps_alpha` is set. */
    const pixel_format *format;
    cJSON *metadata; /* nullptr in a file that bake did not write. */
    /* For writing only. */
    compression compression; /* KTX2. */
    bool has_cmgen_header;   /* KTX1. */
    const char *filament_sh; /* KTX1; optional. */
    const char *path;        /* Names the array in a C header. */
    /* For reading only. */
    bool keeps_alpha;
} texture_file;

typedef struct container {
    file_type type;
    unsigned packings; /* A bit for each pixel_packing that it can hold. */
    bool stores_cubes;
    bake_status (*write)(FILE *file, const texture_file *content, const bake_run *run, bake_error *error);
    /* nullptr if it cannot be read back. The caller frees the texture and the metadata even on failure. */
    bake_status (*read)(bake_bytes bytes, texture_file *out, bake_error *error);
    /* Returns the text of the metadata that holds the file's checksum, or nullptr data if there is none. */
    bake_bytes (*locate_metadata)(bake_bytes bytes);
} container;

static inline bool can_store_format(const container *kind, const pixel_format *format) {
    const bool is_gpu_format = format->vk_format != 0;
    return (kind->packings >> format->packing & 1) && is_gpu_format == (kind->type != FILE_PNG);
}

constexpr int GPU_PACKINGS = 1 << PACK_FLOAT | 1 << PACK_HALF | 1 << PACK_R11G11B10 | 1 << PACK_RGB9E5;
constexpr int INTEGER_PACKINGS = 1 << PACK_UNORM16 | 1 << PACK_UNORM8;

size_t get_stored_size(const texture_file *content, const bake_texture *subresource);

/* The same, with each row of blocks padded to a multiple of `row_alignment` bytes. */
size_t get_padded_size(const texture_file *content, const bake_texture *subresource, size_t row_alignment);

bake_status write_texels(FILE *file, const texture_file *content, const bake_texture *subresource, const bake_run *run,
                         bake_error *error);

/* The same, into memory that the caller frees. */
bake_status pack_texels(const texture_file *content, const bake_texture *subresource, const bake_run *run,
                        bake_bytes *out, bake_error *error);

/* Allocates out->texture for a header's shape, in which 0 stands for 1, unless level 0 alone
 * would need more than `available` bytes. */
bake_status create_stored_texture(bake_texture shape, size_t available, texture_file *out, bake_error *error);
bake_status read_texels(bake_bytes bytes, const texture_file *content, const bake_texture *subresource,
                        bake_error *error);
bake_status read_padded_texels(bake_bytes bytes, const texture_file *content, const bake_texture *subresource,
                               size_t row_alignment, bake_error *error);
