/* KTX 2.0. */
#include "container/ktx2.h"

#include "container/format_ids.h"
#include "container/key_values.h"
#include "core/status.h"
#include "io/bytes.h"
#include "io/json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int MAX_LEVELS = 17;
constexpr int MAX_DESCRIPTOR_WORDS = 7 + 4 * 6;

static const uint32_t scheme_ids[] = {[COMPRESS_NONE] = 0, [COMPRESS_ZSTD] = 2, [COMPRESS_ZLIB] = 3};

typedef struct file_header {
    char magic[12];
    uint32_t vk_format, type_size, width, height, depth, layer_count, face_count, level_count, compression;
    uint32_t descriptor_offset, descriptor_size, key_values_offset, key_values_size;
    uint64_t global_offset, global_size;
} file_header;

typedef struct level_entry {
    uint64_t offset, size, uncompressed_size;
} level_entry;

typedef struct format_descriptor {
    uint32_t words[MAX_DESCRIPTOR_WORDS], count;
} format_descriptor;

static void add_sample(format_descriptor *descriptor, uint32_t offset, uint32_t bits, uint32_t channel, uint32_t lower,
                       uint32_t upper) {
    const uint32_t sample[4] = {offset | (bits - 1) << 16 | channel << 24, 0, lower, upper};
    memcpy(descriptor->words + descriptor->count, sample, sizeof sample);
    descriptor->count += 4;
}

/* The Khronos data format descriptor: RGBSDA, BT.709, linear. */
static format_descriptor make_descriptor(const pixel_format *format) {
    enum : uint32_t { ALPHA = 15, IS_FLOAT = 0x80, IS_SIGNED = 0x40, IS_EXPONENT = 0x20 };
    const uint32_t one = 0x3f800000, minus_one = 0xbf800000, bits = 8 * format->block_bytes / format->channel_count;
    format_descriptor descriptor = {.words = {[3] = 1 | 1 << 8 | 1 << 16, [5] = format->block_bytes}, .count = 7};
    for (uint32_t c = 0; c < format->channel_count; c++) {
        if (format->packing == PACK_R11G11B10) {
            add_sample(&descriptor, 11 * c, c == 2 ? 10 : 11, c | IS_FLOAT, 0, one);
        } else if (format->packing == PACK_RGB9E5) {
            add_sample(&descriptor, 9 * c, 9, c, 0, 8448);
            add_sample(&descriptor, 27, 5, c | IS_EXPONENT, 15, 31);
        } else if (format->max_value == 1) {
            add_sample(&descriptor, bits * c, bits, c, 0, (1U << bits) - 1);
        } else {
            add_sample(&descriptor, bits * c, bits, (c == 3 ? ALPHA : c) | IS_FLOAT | IS_SIGNED, minus_one, one);
        }
    }
    descriptor.words[0] = 4 * descriptor.count;
    descriptor.words[2] = 2 | (4 * descriptor.count - 4) << 16;
    return descriptor;
}

/* `compressed` has each level's bytes, or nullptr data where the texels are to be written as they are. */
static bake_status write_levels(FILE *file, const texture_file *content, const bake_bytes *compressed,
                                const bake_run *run, bake_error *error) {
    const bake_texture *texture = &content->texture;
    const pixel_format *format = content->format;
    char *json = cJSON_PrintUnformatted(content->metadata), writer[32];
    if (!json) return set_memory_error(error);
    snprintf(writer, sizeof writer, "bake %s", bake_version());
    const key_value entries[] = {
        {"KTXorientation", texture->depth > 1 ? "rdi" : "rd"}, {"KTXwriter", writer}, {METADATA_KEY, json}};
    const format_descriptor descriptor = make_descriptor(format);
    file_header header = {.vk_format = format->vk_format,
                          .type_size = format->packing == PACK_R11G11B10 || format->packing == PACK_RGB9E5
                                           ? 4
                                           : format->block_bytes / format->channel_count,
                          .width = texture->width,
                          .height = texture->height,
                          .depth = texture->depth > 1 ? texture->depth : 0,
                          .face_count = texture->face_count,
                          .level_count = texture->level_count,
                          .compression = scheme_ids[content->compression],
                          .descriptor_offset = (uint32_t)(sizeof header + texture->level_count * sizeof(level_entry)),
                          .descriptor_size = descriptor.words[0],
                          .key_values_size = (uint32_t)get_key_values_size(entries, 3)};
    memcpy(header.magic, KTX2_MAGIC, sizeof header.magic);
    header.key_values_offset = header.descriptor_offset + header.descriptor_size;

    /* The index starts with the largest level, and the data with the smallest. */
    level_entry index[MAX_LEVELS] = {};
    size_t position = header.key_values_offset + header.key_values_size;
    for (size_t i = header.level_count, end = position; i-- > 0; end = index[i].offset + index[i].size) {
        const bake_texture level = bake_texture_level(texture, (uint32_t)i);
        const size_t size = get_stored_size(content, &level);
        index[i] = compressed[i].data ? (level_entry){end, compressed[i].size, size}
                                      : (level_entry){align_up(end, align_up(format->block_bytes, 4)), size, size};
    }
    fwrite(&header, sizeof header, 1, file);
    fwrite(index, sizeof *index, header.level_count, file);
    fwrite(descriptor.words, sizeof *descriptor.words, descriptor.count, file);
    write_key_values(file, entries, 3);
    cJSON_free(json);
    for (uint32_t i = header.level_count; i-- > 0; position = index[i].offset + index[i].size) {
        const bake_texture level = bake_texture_level(texture, i);
        write_padding(file, 0, index[i].offset - position);
        if (compressed[i].data)
            fwrite(compressed[i].data, 1, compressed[i].size, file);
        else
            TRY(write_texels(file, content, &level, run, error));
    }
    return BAKE_OK;
}

static bake_status compress_texels(const texture_file *content, const bake_texture *level, const bake_run *run,
                                   bake_bytes *out, bake_error *error) {
    bake_bytes uncompressed;
    TRY(pack_texels(content, level, run, &uncompressed, error));
    const bake_status status =
        compress_bytes(content->compression, uncompressed, out) ? BAKE_OK : set_memory_error(error);
    free(uncompressed.data);
    return status;
}

static bake_status read_compressed_texels(bake_bytes bytes, const texture_file *content, const bake_texture *level,
                                          bake_error *error) {
    bake_bytes uncompressed;
    if (decompress_bytes(content->compression, bytes, get_stored_size(content, level), &uncompressed) ==
        BAKE_ERROR_MEMORY)
        return set_memory_error(error);
    const bake_status status = read_texels(uncompressed, content, level, error);
    free(uncompressed.data);
    return status;
}

static bake_status write_ktx2(FILE *file, const texture_file *content, const bake_run *run, bake_error *error) {
    bake_bytes compressed[MAX_LEVELS] = {};
    bake_status status = BAKE_OK;
    for (uint32_t i = 0; content->compression && i < content->texture.level_count && status == BAKE_OK; i++) {
        const bake_texture level = bake_texture_level(&content->texture, i);
        status = compress_texels(content, &level, run, &compressed[i], error);
    }
    if (status == BAKE_OK) status = write_levels(file, content, compressed, run, error);
    for (int i = 0; i < MAX_LEVELS; i++) free(compressed[i].data);
    return status;
}

static bake_bytes locate_ktx2_metadata(bake_bytes bytes) {
    file_header header;
    if (!read_at(bytes, 0, &header, sizeof header)) return (bake_bytes){};
    return locate_metadata_value(slice_bytes(bytes, header.key_values_offset, header.key_values_size));
}

static bake_status read_ktx2(bake_bytes bytes, texture_file *out, bake_error *error) {
    file_header header;
    if (!read_at(bytes, 0, &header, sizeof header)) return set_corrupt_error(error, "no header");
    TRY(find_format_by_id(FORMAT_ID_VULKAN, header.vk_format, &out->format, error));
    for (compression scheme = COMPRESS_NONE; scheme <= COMPRESS_ZLIB; scheme++)
        if (scheme_ids[scheme] == header.compression) out->compression = scheme;
    if (header.layer_count > 1 || scheme_ids[out->compression] != header.compression)
        return set_error(error, BAKE_ERROR_DATA,
                         "unsupported KTX2 file with layerCount %u and supercompressionScheme %u; it must not be an "
                         "array, and the scheme must be 0 (none), 2 (zstd) or 3 (zlib)",
                         header.layer_count, header.compression);
    out->metadata = json_parse(locate_ktx2_metadata(bytes));
    const bake_texture shape = {header.width, header.height, header.depth, header.face_count, header.level_count, 0,
                                nullptr};
    const size_t max_ratio = out->compression ? 32768 : 1; /* A 4-byte zstd RLE block expands to 128 kB. */
    TRY(create_stored_texture(shape, bytes.size * max_ratio, out, error));
    for (uint32_t i = 0; i < out->texture.level_count; i++) {
        level_entry entry;
        if (!read_at(bytes, sizeof header + i * sizeof entry, &entry, sizeof entry))
            return set_corrupt_error(error, "no level index");
        const bake_texture level = bake_texture_level(&out->texture, i);
        TRY((out->compression ? read_compressed_texels : read_texels)(slice_bytes(bytes, entry.offset, entry.size), out,
                                                                      &level, error));
    }
    return BAKE_OK;
}

const container container_ktx2 = {FILE_KTX2,           GPU_PACKINGS | INTEGER_PACKINGS, true, write_ktx2, read_ktx2,
                                  locate_ktx2_metadata};
