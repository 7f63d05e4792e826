#include "image/image_module.h"

#include "image/module_exceptions.h"

#include <OpenImageIO/filesystem.h>
#include <OpenImageIO/imageio.h>

#include <algorithm>
#include <cstdio>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string_view>

struct module_image {
    std::unique_ptr<OIIO::Filesystem::IOProxy> memory;
    OIIO::ImageInput::unique_ptr input;
    int color_count = 0;
    bool has_alpha = false;
};

namespace {

using namespace std::string_view_literals;

const char *const metadata_key = "bake";

sample_type get_sample_type(const OIIO::TypeDesc &type) {
    if (type.is_floating_point()) return type == OIIO::TypeDesc::HALF ? SAMPLE_HALF : SAMPLE_FLOAT;
    return type == OIIO::TypeDesc::UINT16 ? SAMPLE_UINT16 : SAMPLE_OTHER_INTEGER;
}

// Resizing OpenImageIO's global thread pool is not thread-safe, so concurrent callers must pass the same count.
void set_thread_count(uint32_t thread_count) {
    static std::mutex mutex;
    static uint32_t current_count = 0;
    const std::scoped_lock lock(mutex);
    if (thread_count != current_count) OIIO::attribute("threads", static_cast<int>(thread_count));
    current_count = thread_count;
}

std::string detect_format_name(const char *path, bake_bytes bytes) {
    static constexpr std::pair<std::string_view, const char *> magic_numbers[] = {
        {"II*\0"sv, "tiff"}, {"MM\0*"sv, "tiff"}, {"BM", "bmp"}, {"GIF8", "gif"}, {"DDS ", "dds"}, {"8BPS", "psd"}};
    const std::string_view contents(reinterpret_cast<const char *>(bytes.data), bytes.size);
    for (const auto &[magic, name] : magic_numbers)
        if (contents.starts_with(magic)) return name;
    return OIIO::Filesystem::extension(path, false);
}

// ImageInput::open would look for a file at `path` first.
void open_in_memory(const char *path, bake_bytes bytes, const OIIO::ImageSpec &hints, module_image &image) {
    const std::string format_name = detect_format_name(path, bytes);
    if (format_name.empty()) throw std::runtime_error("it has no known magic number, and its name has no extension");
    image.input = OIIO::ImageInput::create(format_name);
    if (!image.input) return;
    if (image.input->supports("ioproxy")) {
        image.memory = std::make_unique<OIIO::Filesystem::IOMemReader>(bytes.data, bytes.size);
        image.input->set_ioproxy(image.memory.get());
    }
    OIIO::ImageSpec spec;
    if (!image.input->open(path, spec, hints)) throw std::runtime_error(image.input->geterror());
}

bake_status open_image(const char *path, bake_bytes bytes, uint32_t thread_count, void **out, image_info *info,
                       bake_error *error) {
    return catch_exceptions("read", error, [&] {
        set_thread_count(thread_count);
        auto image = std::make_unique<module_image>();
        OIIO::ImageSpec hints;
        hints.attribute("oiio:UnassociatedAlpha", 1);
        if (bytes.data)
            open_in_memory(path, bytes, hints, *image);
        else
            image->input = OIIO::ImageInput::open(path, &hints);
        if (!image->input) throw std::runtime_error(OIIO::geterror());
        const OIIO::ImageSpec &spec = image->input->spec();
        if (spec.deep || spec.depth > 1) throw std::runtime_error("it is a deep image or a volume");
        image->color_count = spec.nchannels >= 3 ? 3 : 1;
        image->has_alpha = spec.alpha_channel == image->color_count;
        *info = {};
        info->width = static_cast<uint32_t>(spec.width);
        info->height = static_cast<uint32_t>(spec.height);
        info->color_count = static_cast<uint32_t>(image->color_count);
        info->type = get_sample_type(spec.format);
        info->has_alpha = image->has_alpha;
        *out = image.release();
    });
}

// With a stride of 4, alpha is the last value of each pixel.
template <typename Sample> void read_samples(const module_image &image, size_t stride, Sample *pixels) {
    OIIO::ImageInput &input = *image.input;
    const bool with_alpha = stride == 4 && image.has_alpha;
    const bool is_read =
        input.read_image(0, 0, 0, image.color_count + (with_alpha ? 1 : 0), OIIO::BaseTypeFromC<Sample>::value, pixels,
                         static_cast<OIIO::stride_t>(stride * sizeof(Sample)));
    // Some readers fill in the missing part of a truncated file and leave only a message.
    if (!is_read || input.has_error()) throw std::runtime_error("it is corrupt or truncated: " + input.geterror());
    if (!with_alpha || image.color_count == 3) return;
    for (size_t i = 0, count = input.spec().image_pixels(); i < count; i++) pixels[4 * i + 3] = pixels[4 * i + 1];
}

bake_status read_floats(void *handle, size_t stride, float *pixels, bake_error *error) {
    return catch_exceptions("read", error, [&] { read_samples(*static_cast<module_image *>(handle), stride, pixels); });
}

bake_status read_rgba8(void *handle, uint8_t *pixels, bake_error *error) {
    const auto &image = *static_cast<module_image *>(handle);
    return catch_exceptions("read", error, [&] {
        read_samples(image, 4, pixels);
        for (size_t i = 0, count = image.input->spec().image_pixels(); i < count; i++) {
            if (image.color_count == 1) pixels[4 * i + 1] = pixels[4 * i + 2] = pixels[4 * i];
            if (!image.has_alpha) pixels[4 * i + 3] = UINT8_MAX;
        }
    });
}

void close_image(void *handle) {
    delete static_cast<module_image *>(handle);
}

bake_status write_png(FILE *file, const image_info *info, const void *pixels, uint32_t, bake_error *error) {
    return catch_exceptions("write", error, [&] {
        const char *name = "image.png";
        const OIIO::TypeDesc type = OIIO::TypeDesc::UINT16;
        OIIO::ImageSpec spec(static_cast<int>(info->width), static_cast<int>(info->height),
                             static_cast<int>(info->color_count), type);
        spec.channelnames[0] = "R";
        spec.attribute(metadata_key, info->metadata);
        spec.attribute("DateTime", ""); // Otherwise the time of writing goes in.
        OIIO::Filesystem::IOVecOutput memory;
        auto output = OIIO::ImageOutput::create(name, &memory);
        if (!output) throw std::runtime_error(OIIO::geterror());
        if (!output->open(name, spec) || !output->write_image(type, pixels) || !output->close())
            throw std::runtime_error(output->geterror());
        // OpenImageIO omits an attribute that it cannot allocate, and reports no error.
        const std::string_view contents(reinterpret_cast<const char *>(memory.buffer().data()), memory.buffer().size());
        if (!contents.contains(info->metadata)) throw std::runtime_error("its metadata was not stored");
        std::fwrite(memory.buffer().data(), 1, memory.buffer().size(), file);
    });
}

} // namespace

BAKE_API const image_module image_module_functions = {{open_image, read_floats, read_rgba8, close_image}, {write_png}};
