/* EXR and 16-bit PNG as containers of data: RGB or, for volumes, R alone, and with no transfer curve. */
#include "container/image_containers.h"

#include "core/parallel.h"
#include "core/status.h"
#include "image/image_decoder.h"
#include "image/image_module.h"
#include "image/image_reader.h"
#include "io/bytes.h"
#include "io/file.h"
#include "io/json.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bake_status write_image(FILE *file, file_type container_type, const texture_file *content, const bake_run *run,
                               bake_error *error) {
    const image_encoder *encoder = load_image_encoder(container_type, error);
    if (!encoder) return BAKE_ERROR_INSTALLATION;
    const sample_type type = content->format->packing == PACK_FLOAT  ? SAMPLE_FLOAT
                             : content->format->packing == PACK_HALF ? SAMPLE_HALF
                                                                     : SAMPLE_UINT16;
    pixel_format rgb = *content->format;
    const uint32_t channel_count = content->texture.channel_count == 1 ? 1 : 3;
    rgb.block_bytes = rgb.block_bytes / rgb.channel_count * channel_count;
    rgb.channel_count = channel_count;
    bake_bytes packed;
    TRY(pack_texels(&(texture_file){.format = &rgb}, &content->texture, run, &packed, error));
    char *json = cJSON_PrintUnformatted(content->metadata);
    const image_info info = {.width = content->texture.width,
                             .height = content->texture.height * content->texture.depth,
                             .color_count = channel_count,
                             .type = type,
                             .metadata = json};
    const bake_status status =
        json ? encoder->write(file, &info, packed.data, get_worker_count(run), error) : set_memory_error(error);
    cJSON_free(json);
    free(packed.data);
    return status;
}

static bake_status read_image_container(bake_bytes bytes, const char *name, texture_file *out, bake_error *error) {
    static const char *const rgb_formats[] = {"rgba32f", "rgba16f", "rgb16", "rgb16"}, *const red_formats[] = {
                                                                                           "r32f", "r16f", "r16", "r8"};
    image_reader reader;
    TRY(open_image_reader(name, bytes, &(io_context){}, &reader, error));
    const image_info *info = &reader.info;
    out->format = find_pixel_format((info->color_count == 1 ? red_formats : rgb_formats)[info->type]);
    out->metadata = cJSON_Parse(info->metadata);
    size_t depth;
    if (!json_read_count(cJSON_GetArrayItem(json_get(out->metadata, "size"), 2), &depth) || !depth ||
        info->height % depth)
        depth = 1;
    const bake_texture shape = {info->width, info->height / (uint32_t)depth, (uint32_t)depth, 1, 1, info->color_count,
                                nullptr};
    bake_status status = bake_texture_create(shape, &out->texture, error);
    if (status == BAKE_OK)
        status = reader.decoder->read_floats(reader.image, info->color_count, out->texture.texels, error);
    close_image_reader(&reader);
    return status;
}

static bake_status write_exr(FILE *file, const texture_file *content, const bake_run *run, bake_error *error) {
    return write_image(file, FILE_EXR, content, run, error);
}

static bake_status write_png(FILE *file, const texture_file *content, const bake_run *run, bake_error *error) {
    return write_image(file, FILE_PNG, content, run, error);
}

static bake_status read_exr(bake_bytes bytes, texture_file *out, bake_error *error) {
    return read_image_container(bytes, "image.exr", out, error);
}

static bake_status read_png(bake_bytes bytes, texture_file *out, bake_error *error) {
    return read_image_container(bytes, "image.png", out, error);
}

/* The header is a list of attributes: a name and a type, each NUL-terminated, a 32-bit size and the value. */
static bake_bytes locate_exr_metadata(bake_bytes bytes) {
    constexpr size_t MAGIC_AND_VERSION_SIZE = 8;
    for (bytes = skip_bytes(bytes, MAGIC_AND_VERSION_SIZE); bytes.size > 0 && bytes.data[0];) {
        const bool is_metadata = bytes.size >= sizeof "bake" && memcmp(bytes.data, "bake", sizeof "bake") == 0;
        for (int i = 0; i < 2 && bytes.data; i++)
            bytes = skip_bytes(bytes, strnlen((const char *)bytes.data, bytes.size) + 1);
        uint32_t size;
        if (!read_at(bytes, 0, &size, sizeof size)) break;
        if (is_metadata) return slice_bytes(bytes, sizeof size, size);
        bytes = skip_bytes(bytes, sizeof size + size);
    }
    return (bake_bytes){};
}

const container container_exr = {FILE_EXR,           1U << PACK_FLOAT | 1U << PACK_HALF, false, write_exr, read_exr,
                                 locate_exr_metadata};

/* PNG chunks have their own CRCs, so the metadata keeps its dashes. */
const container container_png = {FILE_PNG, 1U << PACK_UNORM16, false, write_png, read_png, nullptr};
