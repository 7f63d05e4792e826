/* DDS, written with the DX10 header and read with or without it. The format has no metadata field, so the metadata
 * follows the texels, where loaders ignore it. */
#include "container/dds.h"

#include "container/format_ids.h"
#include "core/status.h"
#include "io/bytes.h"

#include <stdio.h>
#include <string.h>

constexpr int FLAGS_ALWAYS = 0x100F; /* Caps, height, width, pitch and pixel format. */
constexpr int FLAG_MIP_COUNT = 0x20000;
constexpr int FLAG_DEPTH = 0x800000;
constexpr int CAPS_TEXTURE = 0x1000;
constexpr int CAPS_COMPLEX = 0x8;
constexpr int CAPS_MIPMAP = 0x400000;
constexpr int CAPS2_CUBE = 0xFE00;
constexpr int CAPS2_VOLUME = 0x200000;
constexpr int HAS_FOUR_CC = 0x4;
constexpr int HAS_RGB_MASKS = 0x40;
constexpr int MISC_CUBE = 0x4;
constexpr int DIMENSION_2D = 3;
constexpr int DIMENSION_3D = 4;

typedef struct file_header {
    char magic[4];
    uint32_t size, flags, height, width, pitch, depth, level_count;
    char signature[4]; /* signature and metadata_size occupy the first two of eleven reserved words. */
    uint32_t metadata_size, reserved[9];
    uint32_t format_size, format_flags;
    char four_cc[4];
    uint32_t bit_count, masks[4], caps, caps2, unused[3];
    uint32_t dxgi_format, dimension, misc, array_size, alpha_mode;
} file_header;

static_assert(sizeof(file_header) == 148, "the texels start at byte 148");
constexpr size_t LEGACY_HEADER_SIZE = offsetof(file_header, dxgi_format);

/* DDS orders subresources by face and then level: the reverse of bake_texture. */
static bake_texture get_subresource(const bake_texture *texture, uint32_t index) {
    const bake_texture level = bake_texture_level(texture, index % texture->level_count);
    return bake_texture_face(&level, index / texture->level_count);
}

static bake_status write_dds(FILE *file, const texture_file *content, const bake_run *run, bake_error *error) {
    const bake_texture *texture = &content->texture;
    const bool is_cube = texture->face_count == 6, is_volume = texture->depth > 1, has_mips = texture->level_count > 1;
    char *json = cJSON_PrintUnformatted(content->metadata);
    if (!json) return set_memory_error(error);
    const file_header header = {.magic = {'D', 'D', 'S', ' '},
                                .size = 124,
                                .flags = FLAGS_ALWAYS | FLAG_MIP_COUNT | (is_volume ? FLAG_DEPTH : 0),
                                .height = texture->height,
                                .width = texture->width,
                                .pitch = texture->width * content->format->block_bytes,
                                .depth = texture->depth,
                                .level_count = texture->level_count,
                                .signature = {'B', 'A', 'K', 'E'},
                                .metadata_size = (uint32_t)strlen(json),
                                .format_size = 32,
                                .format_flags = HAS_FOUR_CC,
                                .four_cc = {'D', 'X', '1', '0'},
                                .caps = CAPS_TEXTURE | (is_cube || is_volume || has_mips ? CAPS_COMPLEX : 0) |
                                        (has_mips ? CAPS_MIPMAP : 0),
                                .caps2 = is_cube     ? CAPS2_CUBE
                                         : is_volume ? CAPS2_VOLUME
                                                     : 0,
                                .dxgi_format = content->format->dxgi_format,
                                .dimension = is_volume ? DIMENSION_3D : DIMENSION_2D,
                                .misc = is_cube ? MISC_CUBE : 0,
                                .array_size = 1};
    fwrite(&header, sizeof header, 1, file);
    bake_status status = BAKE_OK;
    for (uint32_t i = 0; i < texture->face_count * texture->level_count && status == BAKE_OK; i++) {
        const bake_texture subresource = get_subresource(texture, i);
        status = write_texels(file, content, &subresource, run, error);
    }
    fputs(json, file);
    cJSON_free(json);
    return status;
}

/* A legacy header has no transfer function, so its integer formats are sRGB like other integer images. */
static bake_status find_legacy_format(const file_header *header, const pixel_format **out, bake_error *error) {
    static const struct {
        const char *name;
        char four_cc[5]; /* Four characters, or a D3DFORMAT value. */
        uint32_t bit_count, masks[3];
    } formats[] = {
        {"r16f", .four_cc = {111}},
        {"rg16f", .four_cc = {112}},
        {"rgba16f", .four_cc = {113}},
        {"r32f", .four_cc = {114}},
        {"rg32f", .four_cc = {115}},
        {"rgba32f", .four_cc = {116}},
        {"bc1a-srgb", .four_cc = "DXT1"},
        {"rgb8-srgb", .bit_count = 24, .masks = {0xFF, 0xFF00, 0xFF0000}},
        {"rgba8-srgb", .bit_count = 32, .masks = {0xFF, 0xFF00, 0xFF0000}},
        {"bgr8-srgb", .bit_count = 24, .masks = {0xFF0000, 0xFF00, 0xFF}},
        {"bgra8-srgb", .bit_count = 32, .masks = {0xFF0000, 0xFF00, 0xFF}},
    };
    const bool has_four_cc = header->format_flags & HAS_FOUR_CC;
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        const bool has_equal_masks = header->format_flags & HAS_RGB_MASKS &&
                                     header->bit_count == formats[i].bit_count &&
                                     memcmp(header->masks, formats[i].masks, sizeof formats[i].masks) == 0;
        if (formats[i].bit_count ? has_four_cc || !has_equal_masks
                                 : !has_four_cc || memcmp(header->four_cc, formats[i].four_cc, 4) != 0)
            continue;
        *out = find_pixel_format(formats[i].name);
        return BAKE_OK;
    }
    char name[64];
    uint32_t d3d_format;
    memcpy(&d3d_format, header->four_cc, sizeof d3d_format);
    bool is_text = true;
    for (int i = 0; i < 4; i++) is_text = is_text && isprint((unsigned char)header->four_cc[i]);
    if (!has_four_cc)
        snprintf(name, sizeof name, "%u-bit format with red mask 0x%X", header->bit_count, header->masks[0]);
    else if (is_text)
        snprintf(name, sizeof name, "FourCC %.4s", header->four_cc);
    else
        snprintf(name, sizeof name, "D3DFORMAT %u", d3d_format);
    set_error(error, BAKE_ERROR_DATA,
              "unsupported DDS %s; supported formats without a DX10 header: 16-bit and 32-bit float, 8-bit RGB and "
              "RGBA, DXT1",
              name);
    return BAKE_ERROR_DATA;
}

static bake_status read_dds(bake_bytes bytes, texture_file *out, bake_error *error) {
    file_header header = {};
    if (!read_at(bytes, 0, &header, LEGACY_HEADER_SIZE)) return set_corrupt_error(error, "no header");
    const bool is_dx10 = memcmp(header.four_cc, "DX10", 4) == 0;
    if (is_dx10 && !read_at(bytes, 0, &header, sizeof header)) return set_corrupt_error(error, "no header");
    if (header.array_size > 1)
        return set_error(error, BAKE_ERROR_DATA, "unsupported DDS file with arraySize %u; it must not be an array",
                         header.array_size);
    TRY(is_dx10 ? find_format_by_id(FORMAT_ID_DXGI, header.dxgi_format, &out->format, error)
                : find_legacy_format(&header, &out->format, error));
    const bool is_volume = is_dx10 ? header.dimension == DIMENSION_3D : header.caps2 & CAPS2_VOLUME;
    const bool is_cube = is_dx10 ? header.misc & MISC_CUBE : header.caps2 & CAPS2_CUBE;
    if (!is_dx10 && is_cube && (header.caps2 & CAPS2_CUBE) != CAPS2_CUBE)
        return set_error(error, BAKE_ERROR_DATA, "unsupported DDS cube map: it must have all 6 faces");
    const bake_texture shape = {
        header.width, header.height, is_volume ? header.depth : 1, is_cube ? 6 : 1, header.level_count, 0, nullptr};
    TRY(create_stored_texture(shape, bytes.size, out, error));
    size_t offset = is_dx10 ? sizeof header : LEGACY_HEADER_SIZE;
    for (uint32_t i = 0; i < out->texture.face_count * out->texture.level_count; i++) {
        const bake_texture subresource = get_subresource(&out->texture, i);
        TRY(read_texels(slice_bytes(bytes, offset, get_stored_size(out, &subresource)), out, &subresource, error));
        offset += get_stored_size(out, &subresource);
    }
    if (memcmp(header.signature, "BAKE", 4) != 0) return BAKE_OK;
    const bake_bytes json = slice_bytes(bytes, offset, header.metadata_size);
    out->metadata = cJSON_ParseWithLength((const char *)json.data, json.size);
    return out->metadata ? BAKE_OK : set_corrupt_error(error, "its metadata is missing");
}

static bake_bytes locate_dds_metadata(bake_bytes bytes) {
    file_header header;
    if (!read_at(bytes, 0, &header, sizeof header) || memcmp(header.signature, "BAKE", 4) != 0) return (bake_bytes){};
    return skip_bytes(bytes, bytes.size - header.metadata_size);
}

const container container_dds = {FILE_DDS,           GPU_PACKINGS | INTEGER_PACKINGS, true, write_dds, read_dds,
                                 locate_dds_metadata};
