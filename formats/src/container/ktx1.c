/* KTX 1.1, for 2D textures and cubes. Rows are padded to 4 bytes, which the formats that bake writes already fill. */
#include "container/ktx1.h"

#include "container/format_ids.h"
#include "container/key_values.h"
#include "core/status.h"
#include "io/bytes.h"
#include "io/json.h"

#include <stdio.h>
#include <string.h>

constexpr int BYTE_ORDER_MARK = 0x04030201;
constexpr size_t ROW_ALIGNMENT = 4;
constexpr uint32_t GL_FORMAT_BGR = 0x80E0;
constexpr uint32_t GL_FORMAT_BGRA = 0x80E1;

typedef struct file_header {
    char magic[12];
    uint32_t byte_order, gl_type, type_size, gl_format, gl_internal_format, gl_base_format;
    uint32_t width, height, depth, layer_count, face_count, level_count, key_values_size;
} file_header;

static file_header make_header(const texture_file *content) {
    static const uint32_t gl_formats[] = {0x1903, 0x8227, 0x1907, 0x1908}; /* RED, RG, RGB, RGBA */
    static const uint32_t gl_types[] = {
        [PACK_FLOAT] = 0x1406, [PACK_HALF] = 0x140B, [PACK_R11G11B10] = 0x8C3B, [PACK_RGB9E5] = 0x8C3E};
    const pixel_format *format = content->format;
    file_header header = {.byte_order = BYTE_ORDER_MARK,
                          .gl_type = gl_types[format->packing],
                          .type_size = format->packing == PACK_HALF ? 2 : 4,
                          .gl_format = gl_formats[format->channel_count - 1],
                          .gl_internal_format = format->gl_internal_format,
                          .gl_base_format = gl_formats[format->channel_count - 1],
                          .width = content->texture.width,
                          .height = content->texture.height,
                          .face_count = content->texture.face_count,
                          .level_count = content->texture.level_count};
    memcpy(header.magic, KTX1_MAGIC, sizeof header.magic);
    if (content->has_cmgen_header && format->packing == PACK_R11G11B10) {
        /* Filament's reader recognizes this format only with the header values that cmgen writes. */
        header.gl_type = header.gl_base_format = header.gl_internal_format;
        header.type_size = 1;
    }
    return header;
}

static bake_status write_ktx1(FILE *file, const texture_file *content, const bake_run *run, bake_error *error) {
    char *json = cJSON_PrintUnformatted(content->metadata);
    if (!json) return set_memory_error(error);
    const key_value entries[] = {{"sh", content->filament_sh}, {METADATA_KEY, json}};
    file_header header = make_header(content);
    header.key_values_size = (uint32_t)get_key_values_size(entries, 2);
    fwrite(&header, sizeof header, 1, file);
    write_key_values(file, entries, 2);
    cJSON_free(json);
    for (uint32_t i = 0; i < header.level_count; i++) {
        const bake_texture level = bake_texture_level(&content->texture, i);
        write_u32(file, (uint32_t)(get_stored_size(content, &level) / header.face_count));
        TRY(write_texels(file, content, &level, run, error));
    }
    return BAKE_OK;
}

static bake_bytes locate_ktx1_metadata(bake_bytes bytes) {
    file_header header;
    if (!read_at(bytes, 0, &header, sizeof header)) return (bake_bytes){};
    return locate_metadata_value(slice_bytes(bytes, sizeof header, header.key_values_size));
}

static bake_status read_ktx1(bake_bytes bytes, texture_file *out, bake_error *error) {
    file_header header;
    if (!read_at(bytes, 0, &header, sizeof header)) return set_corrupt_error(error, "no header");
    if (header.byte_order != BYTE_ORDER_MARK || header.layer_count)
        return set_error(error, BAKE_ERROR_DATA,
                         "unsupported KTX1 file: it must be little-endian and must not be an array");
    TRY(find_format_by_id(FORMAT_ID_OPENGL, header.gl_internal_format, &out->format, error));
    if (header.gl_format == GL_FORMAT_BGR || header.gl_format == GL_FORMAT_BGRA)
        return set_error(error, BAKE_ERROR_DATA, "unsupported KTX1 glFormat %u; the channels must be in RGB order",
                         header.gl_format);
    out->metadata = json_parse(locate_ktx1_metadata(bytes));
    const bake_texture shape = {header.width, header.height, header.depth, header.face_count, header.level_count, 0,
                                nullptr};
    TRY(create_stored_texture(shape, bytes.size, out, error));
    size_t offset = sizeof header + header.key_values_size;
    for (uint32_t i = 0; i < out->texture.level_count; i++) {
        const bake_texture level = bake_texture_level(&out->texture, i);
        const size_t size = get_padded_size(out, &level, ROW_ALIGNMENT);
        /* A cube's imageSize is that of one face, but some writers store that of all six. */
        uint32_t image_size;
        if (read_at(bytes, offset, &image_size, sizeof image_size) && image_size != (uint32_t)size &&
            image_size != (uint32_t)(size / level.face_count))
            return set_corrupt_error(error, "an imageSize does not match glInternalFormat");
        TRY(read_padded_texels(slice_bytes(bytes, offset + 4, size), out, &level, ROW_ALIGNMENT, error));
        offset += 4 + size;
    }
    return BAKE_OK;
}

const container container_ktx1 = {FILE_KTX1, GPU_PACKINGS, true, write_ktx1, read_ktx1, locate_ktx1_metadata};
