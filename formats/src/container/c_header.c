/* A 2D texture as a C array, ready to upload: floats, or the bits of half floats. */
#include "container/c_header.h"

#include "container/source_code.h"
#include "core/status.h"

#include <stdio.h>
#include <stdlib.h>

static void print_values(FILE *file, const char *bytes, size_t size, bool is_half) {
    for (size_t i = 0; i < size / (is_half ? 2 : 4); i++) {
        fputs(i % 8 ? " " : "\n    ", file);
        if (is_half)
            fprintf(file, "0x%04x,", ((const uint16_t *)bytes)[i]);
        else
            fprintf(file, "%.8eF,", ((const float *)bytes)[i]);
    }
}

static bake_status write_header(FILE *file, const texture_file *content, const bake_run *run, bake_error *error) {
    const bake_texture *texture = &content->texture;
    const bool is_half = content->format->packing == PACK_HALF;
    char name[IDENTIFIER_SIZE];
    make_identifier(content->path, name);
    TRY(write_metadata_comment(file, content->metadata, error));
    bake_bytes encoded;
    TRY(pack_texels(content, texture, run, &encoded, error));
    fprintf(file, "#pragma once\n#include <stdint.h>\n\nenum { %s_width = %u, %s_height = %u, %s_channels = %u };\n\n",
            name, texture->width, name, texture->height, name, content->format->channel_count);
    fprintf(file, "// %s, row by row.\nstatic const %s %s[] = {", content->format->name, is_half ? "uint16_t" : "float",
            name);
    print_values(file, (const char *)encoded.data, encoded.size, is_half);
    fputs("\n};\n", file);
    free(encoded.data);
    return BAKE_OK;
}

const container container_c = {FILE_C_HEADER,          1U << PACK_FLOAT | 1U << PACK_HALF, false, write_header, nullptr,
                               locate_metadata_comment};
