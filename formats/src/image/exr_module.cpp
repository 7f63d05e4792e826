// Decodes and encodes OpenEXR with its own library, because OpenImageIO rejects subsampled channels and is slower to
// load.
#include "image/image_module.h"
#include "image/module_exceptions.h"

#include <Iex.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <ImfOutputFile.h>
#include <ImfPartType.h>
#include <ImfStandardAttributes.h>
#include <ImfStdIO.h>
#include <ImfThreading.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <stdexcept>
#include <strings.h>
#include <vector>

namespace {

class memory_stream : public Imf::IStream {
  public:
    memory_stream(const char *name, bake_bytes contents) : IStream(name), bytes(contents) {
    }

    bool read(char *out, int count) override {
        const auto size = static_cast<uint64_t>(count);
        if (position > bytes.size || size > bytes.size - position) throw Iex::InputExc("The file is truncated.");
        std::memcpy(out, bytes.data + position, size);
        position += size;
        return position < bytes.size;
    }
    uint64_t tellg() override {
        return position;
    }
    void seekg(uint64_t offset) override {
        position = offset;
    }

  private:
    bake_bytes bytes;
    uint64_t position = 0;
};

// In increasing order of precedence.
enum class layer_rank { none, named_gray, gray, named_color, beauty, unnamed_color };

// The channels of one part that form an image.
struct color_layer {
    int part = 0;
    layer_rank rank = layer_rank::none;
    std::vector<std::string> colors;
    std::string alpha; // Empty if there is none.
};

struct exr_image {
    std::unique_ptr<Imf::IStream> stream;
    std::unique_ptr<Imf::MultiPartInputFile> file;
    color_layer layer;
    Imath::Box2i window; // The pixels to return.
};

int64_t get_width(const Imath::Box2i &window) {
    return int64_t{window.max.x} - window.min.x + 1;
}

int64_t get_height(const Imath::Box2i &window) {
    return int64_t{window.max.y} - window.min.y + 1;
}

// Returns the file's spelling of each of `suffixes` after `prefix`, or nothing unless all of them exist.
std::vector<std::string> find_channels(const Imf::ChannelList &channels, const std::string &prefix,
                                       const std::vector<const char *> &suffixes) {
    std::vector<std::string> names;
    for (const char *suffix : suffixes) {
        auto channel = channels.begin();
        while (channel != channels.end() && strcasecmp(channel.name(), (prefix + suffix).c_str()) != 0) ++channel;
        if (channel == channels.end()) return {};
        names.emplace_back(channel.name());
    }
    return names;
}

// Renderers' names for the beauty pass, as a word of a name such as "ViewLayer.Combined" or "rgba_left".
bool is_beauty_name(const std::string &name) {
    for (size_t start = 0, end = 0; start < name.size(); start = end + 1) {
        end = std::min(name.find_first_of("._", start), name.size());
        for (const char *word : {"Combined", "rgba", "rgb", "beauty", "C"})
            if (strcasecmp(name.substr(start, end - start).c_str(), word) == 0) return true;
    }
    return false;
}

// `prefix` is empty or ends in a dot. `name` is the layer's name, or else its part's.
color_layer find_layer(const Imf::ChannelList &channels, const std::string &prefix, const std::string &name) {
    static const std::vector<const char *> channel_sets[] = {
        {"R", "G", "B"}, {"red", "green", "blue"}, {"RY", "Y", "BY"}, {"Y"}, {"R"}, {"G"}, {"B"}};
    color_layer layer;
    for (const auto &suffixes : channel_sets)
        if (layer.colors.empty()) layer.colors = find_channels(channels, prefix, suffixes);
    for (const char *suffix : {"alpha", "A"})
        for (const std::string &alpha : find_channels(channels, prefix, {suffix})) layer.alpha = alpha;
    if (layer.colors.size() == 1) layer.rank = name.empty() ? layer_rank::gray : layer_rank::named_gray;
    if (layer.colors.size() == 3)
        layer.rank = name.empty()           ? layer_rank::unnamed_color
                     : is_beauty_name(name) ? layer_rank::beauty
                                            : layer_rank::named_color;
    return layer;
}

// Returns an empty string if the name does not describe the contents: that of a view, or OpenImageIO's default.
std::string get_part_name(const Imf::MultiPartInputFile &file, const Imf::Header &header) {
    if (file.parts() == 1 || !header.hasName() || header.name().starts_with("subimage")) return {};
    return header.hasView() && header.view() == header.name() ? std::string() : header.name();
}

color_layer select_layer(const Imf::MultiPartInputFile &file) {
    color_layer best;
    bool is_ambiguous = false, has_flat_part = false;
    for (int part = 0; part < file.parts(); part++) {
        const Imf::Header &header = file.header(part);
        if (header.hasType() && Imf::isDeepData(header.type())) continue;
        has_flat_part = true;
        std::set<std::string> names;
        header.channels().layers(names);
        names.emplace();
        for (const std::string &name : names) {
            color_layer layer = name.empty() ? find_layer(header.channels(), "", get_part_name(file, header))
                                             : find_layer(header.channels(), name + ".", name);
            layer.part = part;
            if (layer.rank >= best.rank) is_ambiguous = layer.rank == best.rank;
            if (layer.rank > best.rank) best = layer;
        }
    }
    if (!has_flat_part) throw std::runtime_error("it is a deep image; flatten it first");
    if (best.rank == layer_rank::none) throw std::runtime_error("it has neither R, G and B channels nor a Y channel");
    if (is_ambiguous && best.rank == layer_rank::named_color)
        throw std::runtime_error("it has several color layers or parts; save the one that you mean as R, G and B");
    return best;
}

color_space get_color_space(const Imf::Header &header, const color_layer &layer) {
    color_space space = {};
    space.is_luminance_chroma = layer.colors.size() == 3 && std::toupper(layer.colors[1].back()) == 'Y';
    space.has_chromaticities = layer.colors.size() == 3 && Imf::hasChromaticities(header);
    if (!space.has_chromaticities) return space;
    const Imf::Chromaticities &stored = Imf::chromaticities(header);
    const Imath::V2f points[] = {stored.red, stored.green, stored.blue, stored.white};
    for (int i = 0; i < 4; i++) points[i].getValue(space.chromaticities[i][0], space.chromaticities[i][1]);
    return space;
}

// Returns the thread count for a file. With one thread the global pool is left alone, so that concurrent callers do not
// resize it.
int resize_thread_pool(uint32_t thread_count) {
    const int pool_size = thread_count > 1 ? static_cast<int>(thread_count) : 0;
    if (pool_size) Imf::setGlobalThreadCount(pool_size);
    return pool_size;
}

bake_status open_exr(const char *path, bake_bytes bytes, uint32_t thread_count, void **out, image_info *info,
                     bake_error *error) {
    return catch_exceptions("read", error, [&] {
        const int pool_size = resize_thread_pool(thread_count);
        auto image = std::make_unique<exr_image>();
        if (bytes.data)
            image->stream = std::make_unique<memory_stream>(path, bytes);
        else
            image->stream = std::make_unique<Imf::StdIFStream>(path);
        image->file = std::make_unique<Imf::MultiPartInputFile>(*image->stream, pool_size);
        image->layer = select_layer(*image->file);
        const Imf::Header &header = image->file->header(image->layer.part);
        const int64_t data_width = get_width(header.dataWindow()), data_height = get_height(header.dataWindow());
        if (std::max(data_width, data_height) > IMAGE_MAX_SIDE || data_width * data_height > IMAGE_MAX_PIXELS)
            throw std::runtime_error("its data window of " + std::to_string(data_width) + " x " +
                                     std::to_string(data_height) + " pixels exceeds the size limits");
        *info = {};
        if (Imf::hasEnvmap(header))
            info->envmap = Imf::envmap(header) == Imf::ENVMAP_CUBE ? ENVMAP_CUBE : ENVMAP_LATLONG;
        // OpenEXR defines environment maps on the data window.
        image->window = info->envmap == ENVMAP_NONE ? header.displayWindow() : header.dataWindow();
        info->width = static_cast<uint32_t>(get_width(image->window));
        info->height = static_cast<uint32_t>(get_height(image->window));
        info->color_count = static_cast<uint32_t>(image->layer.colors.size());
        info->type = header.channels()[image->layer.colors[0]].type == Imf::HALF ? SAMPLE_HALF : SAMPLE_FLOAT;
        info->has_alpha = info->is_premultiplied = !image->layer.alpha.empty();
        info->colors = get_color_space(header, image->layer);
        if (const auto *metadata = header.findTypedAttribute<Imf::StringAttribute>("bake"))
            info->metadata = metadata->value().c_str();
        *out = image.release();
    });
}

// A channel that is subsampled, or whose data window is not the window to return.
struct channel_plane {
    Imf::Channel channel;
    std::vector<float> samples;
    float *destination;
};

// Interpolates bilinearly. Sample (i, j) lies at pixel (i xSampling, j ySampling) of the data window.
float sample_plane(const channel_plane &plane, int64_t data_width, int64_t x, int64_t y) {
    const int64_t x_step = plane.channel.xSampling, y_step = plane.channel.ySampling;
    const int64_t width = data_width / x_step, height = std::ssize(plane.samples) / width;
    const auto sample_row = [&](int64_t row) {
        const float *left = &plane.samples[static_cast<size_t>(row * width + x / x_step)];
        if (x % x_step == 0 || x / x_step + 1 == width) return left[0];
        return std::lerp(left[0], left[1], static_cast<float>(x % x_step) / static_cast<float>(x_step));
    };
    const float top = sample_row(y / y_step);
    if (y % y_step == 0 || y / y_step + 1 == height) return top;
    return std::lerp(top, sample_row(y / y_step + 1), static_cast<float>(y % y_step) / static_cast<float>(y_step));
}

void copy_plane(const channel_plane &plane, const Imath::Box2i &data, const Imath::Box2i &window, size_t stride) {
    for (int64_t y = std::max(data.min.y, window.min.y); y <= std::min(data.max.y, window.max.y); y++)
        for (int64_t x = std::max(data.min.x, window.min.x); x <= std::min(data.max.x, window.max.x); x++)
            plane.destination[static_cast<size_t>((y - window.min.y) * get_width(window) + x - window.min.x) * stride] =
                sample_plane(plane, get_width(data), x - data.min.x, y - data.min.y);
}

bake_status read_exr_floats(void *handle, size_t stride, float *pixels, bake_error *error) {
    const auto &image = *static_cast<exr_image *>(handle);
    return catch_exceptions("read", error, [&] {
        Imf::InputPart part(*image.file, image.layer.part);
        const Imath::Box2i data = part.header().dataWindow();
        Imf::FrameBuffer frame_buffer;
        std::vector<channel_plane> planes;
        planes.reserve(4); // The frame buffer points into the elements.
        const auto add_channel = [&](const std::string &name, float *destination) {
            const Imf::Channel &channel = part.header().channels()[name];
            if (data == image.window && channel.xSampling == 1 && channel.ySampling == 1) {
                frame_buffer.insert(name, Imf::Slice::Make(Imf::FLOAT, destination, data, stride * sizeof(float)));
                return;
            }
            const auto width = static_cast<size_t>(get_width(data) / channel.xSampling);
            const auto height = static_cast<size_t>(get_height(data) / channel.ySampling);
            planes.push_back({channel, std::vector<float>(width * height), destination});
            frame_buffer.insert(name, Imf::Slice::Make(Imf::FLOAT, planes.back().samples.data(), data, sizeof(float),
                                                       width * sizeof(float), channel.xSampling, channel.ySampling));
        };
        for (size_t c = 0; c < image.layer.colors.size(); c++) add_channel(image.layer.colors[c], pixels + c);
        if (stride == 4) add_channel(image.layer.alpha, pixels + 3);
        part.setFrameBuffer(frame_buffer);
        part.readPixels(data.min.y, data.max.y);
        for (const channel_plane &plane : planes) copy_plane(plane, data, image.window, stride);
    });
}

void close_exr(void *handle) {
    delete static_cast<exr_image *>(handle);
}

bake_status write_exr(FILE *file, const image_info *info, const void *pixels, uint32_t thread_count,
                      bake_error *error) {
    return catch_exceptions("write", error, [&] {
        const Imf::PixelType type = info->type == SAMPLE_HALF ? Imf::HALF : Imf::FLOAT;
        const size_t sample_size = type == Imf::HALF ? 2 : 4, pixel_size = sample_size * info->color_count;
        Imf::Header header(static_cast<int>(info->width), static_cast<int>(info->height));
        header.insert("bake", Imf::StringAttribute(info->metadata));
        Imf::FrameBuffer frame_buffer;
        for (size_t i = 0; i < info->color_count; i++) {
            const std::string name(1, "RGB"[i]);
            header.channels().insert(name, Imf::Channel(type));
            frame_buffer.insert(name, Imf::Slice::Make(type, static_cast<const char *>(pixels) + i * sample_size,
                                                       header.dataWindow(), pixel_size, pixel_size * info->width));
        }
        Imf::globalThreadCount(); // Creates the pool: if that failed inside writePixels, it would deadlock.
        Imf::StdOSStream stream;  // `file` may not be seekable.
        {
            Imf::OutputFile output(stream, header, resize_thread_pool(thread_count));
            output.setFrameBuffer(frame_buffer);
            output.writePixels(static_cast<int>(info->height));
        } // The destructor writes the table of scan line offsets.
        std::string contents = stream.str();
        // writePixels reports no error if the last block, being partial, cannot be compressed for lack of memory.
        memory_stream written("image.exr", {reinterpret_cast<uint8_t *>(contents.data()), contents.size()});
        if (!Imf::MultiPartInputFile(written, 0).partComplete(0)) throw std::bad_alloc();
        std::fwrite(contents.data(), 1, contents.size(), file);
    });
}

} // namespace

BAKE_API const image_decoder module_decoder = {open_exr, read_exr_floats, nullptr, close_exr};
BAKE_API const image_encoder module_encoder = {write_exr};
