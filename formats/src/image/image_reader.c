#include "image/image_reader.h"

#include "core/memory.h"
#include "core/parallel.h"
#include "core/status.h"
#include "image/jpeg_decoder.h"
#include "image/png_decoder.h"
#include "image/radiance_decoder.h"
#include "image/webp_decoder.h"
#include "io/platform.h"

#include <stdlib.h>

static const image_module *load_image_module(bake_error *error) {
    return load_library_symbol(IMAGE_MODULE_FILE, IMAGE_MODULE_SYMBOL, error);
}

const image_encoder *load_image_encoder(file_type type, bake_error *error) {
    if (type == FILE_EXR) return load_library_symbol(EXR_MODULE_FILE, ENCODER_MODULE_SYMBOL, error);
    const image_module *module = load_image_module(error);
    return module ? &module->png_encoder : nullptr;
}

static const image_decoder *load_basis_decoder(bake_error *error) {
#ifdef BASIS_MODULE_FILE
    return load_library_symbol(BASIS_MODULE_FILE, DECODER_MODULE_SYMBOL, error);
#else
    set_error(error, BAKE_ERROR_INSTALLATION,
              "this build of bake cannot decode KTX2 textures; install libktx from KTX-Software and build bake again, "
              "or convert the textures to PNG");
    return nullptr;
#endif
}

/* Returns nullptr if the decoder is not installed. */
static const image_decoder *load_decoder(file_type type, bake_error *error) {
    switch (type) {
    case FILE_HDR:
        return &radiance_decoder;
    case FILE_PNG:
        return &png_decoder;
    case FILE_JPEG:
        return &jpeg_decoder;
    case FILE_WEBP:
        return &webp_decoder;
    case FILE_EXR:
        return load_library_symbol(EXR_MODULE_FILE, DECODER_MODULE_SYMBOL, error);
    case FILE_AVIF:
        return load_library_symbol(AVIF_MODULE_FILE, DECODER_MODULE_SYMBOL, error);
    case FILE_KTX2:
        return load_basis_decoder(error);
    default:
        const image_module *module = load_image_module(error);
        return module ? &module->decoder : nullptr;
    }
}

static bool is_decoded_from_memory(file_type type) {
    return type == FILE_PNG || type == FILE_JPEG || type == FILE_WEBP || type == FILE_AVIF || type == FILE_KTX2;
}

static bake_status check_image_size(uint32_t width, uint32_t height, bake_error *error) {
    if (width && height && width <= IMAGE_MAX_SIDE && height <= IMAGE_MAX_SIDE && width * height <= IMAGE_MAX_PIXELS)
        return BAKE_OK;
    return set_error(error, BAKE_ERROR_DATA, "the image is %u x %u pixels; the limits are %u per axis and %u in total",
                     width, height, IMAGE_MAX_SIDE, IMAGE_MAX_PIXELS);
}

static bake_status open_decoder(const char *path, bake_bytes bytes, const io_context *context, image_reader *out,
                                bake_error *error) {
    if (bytes.data) {
        out->type = detect_file_type(bytes);
    } else {
        TRY(read_file_type(path, context, &out->type, error));
        if (is_decoded_from_memory(out->type)) TRY(read_file_bytes(path, context, &out->file, error));
        bytes = out->file;
    }
    if (out->type == FILE_UNKNOWN && get_path_file_type(path) == FILE_HDR) out->type = FILE_HDR;
    out->decoder = load_decoder(out->type, error);
    if (!out->decoder) return BAKE_ERROR_INSTALLATION;
    TRY(out->decoder->open(path, bytes, get_worker_count(context->run), &out->image, &out->info, error));
    return check_image_size(out->info.width, out->info.height, error);
}

bake_status open_image_reader(const char *path, bake_bytes bytes, const io_context *context, image_reader *out,
                              bake_error *error) {
    *out = (image_reader){};
    const bake_status status = open_decoder(path, bytes, context, out, error);
    if (status != BAKE_OK) close_image_reader(out);
    return status;
}

void close_image_reader(image_reader *reader) {
    if (reader->image) reader->decoder->close(reader->image);
    free(reader->file.data);
    *reader = (image_reader){};
}

bake_status read_integer_bitmap(const image_reader *reader, bake_bitmap *out, bake_error *error) {
    const image_info *info = &reader->info;
    *out = (bake_bitmap){info->width, info->height, allocate_array((size_t)info->width * info->height, 4)};
    return out->texels ? reader->decoder->read_rgba8(reader->image, out->texels, error) : set_memory_error(error);
}
