/* After "Radiance File Formats" and Ward, "Real Pixels", Graphics Gems II. A mantissa m with exponent e decodes as
 * m 2^(e - 136), without Radiance's half-step bias, so that 0 and powers of two are exact. */
#include "image/radiance_decoder.h"

#include "core/status.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr size_t MAX_HEADER_SIZE = 1 << 20;
constexpr size_t LINE_CAPACITY = 128;
constexpr size_t MIN_RLE_LENGTH = 8;

typedef struct scan_axis {
    bool is_x;
    bool is_reversed; /* From right to left, or from bottom to top. */
    uint32_t size;
} scan_axis;

typedef struct radiance_image {
    FILE *file;
    size_t header_size;
    scan_axis major, minor; /* A scanline runs along the minor axis. */
    uint32_t width;
} radiance_image;

static bake_status set_radiance_error(bake_error *error, const char *reason) {
    set_error(error, BAKE_ERROR_DATA, "cannot read the Radiance image: %s", reason);
    return BAKE_ERROR_DATA;
}

/* Keeps the start of a long line, and removes trailing white space. */
static bake_status read_header_line(radiance_image *image, char line[LINE_CAPACITY], bake_error *error) {
    size_t length = 0;
    for (int byte = 0; byte != '\n';) {
        byte = getc_unlocked(image->file);
        if (byte == EOF) return set_radiance_error(error, "its header is truncated");
        if (++image->header_size > MAX_HEADER_SIZE) return set_radiance_error(error, "its header exceeds 1 MiB");
        if (length + 1 < LINE_CAPACITY) line[length++] = (char)byte;
    }
    while (length > 0 && strchr(" \t\r\n", line[length - 1])) length--;
    line[length] = '\0';
    return BAKE_OK;
}

/* Parses a term such as "-Y 512", and advances `text`. Radiance's Y axis points up. */
static bool parse_scan_axis(char **text, scan_axis *out) {
    const char *term = *text + strspn(*text, " \t");
    if ((term[0] != '+' && term[0] != '-') || (term[1] != 'X' && term[1] != 'Y')) return false;
    const long long size = strtoll(term + 2, text, 10);
    *out = (scan_axis){term[1] == 'X', (term[1] == 'X') == (term[0] == '-'), (uint32_t)size};
    return size > 0 && size <= UINT32_MAX;
}

static bake_status read_header(radiance_image *image, image_info *info, bake_error *error) {
    static const color_space xyz = {.has_chromaticities = true,
                                    .chromaticities = {{1, 0}, {0, 1}, {0, 0}, {1.0F / 3, 1.0F / 3}}};
    char line[LINE_CAPACITY] = {};
    *info = (image_info){.color_count = 3, .type = SAMPLE_FLOAT};
    TRY(read_header_line(image, line, error));
    if (strncmp(line, "#?", 2) != 0) return set_radiance_error(error, "it does not start with '#?'");
    while (line[0]) {
        TRY(read_header_line(image, line, error));
        if (strncmp(line, "FORMAT=", strlen("FORMAT=")) != 0) continue;
        if (strstr(line, "32-bit_rle_xyze"))
            info->colors = xyz;
        else if (!strstr(line, "32-bit_rle_rgbe"))
            return set_radiance_error(error, "its FORMAT must be 32-bit_rle_rgbe or 32-bit_rle_xyze");
    }
    TRY(read_header_line(image, line, error));
    char *text = line;
    if (!parse_scan_axis(&text, &image->major) || !parse_scan_axis(&text, &image->minor) ||
        image->major.is_x == image->minor.is_x)
        return set_radiance_error(error, "its header must be followed by a resolution such as '-Y 512 +X 1024'");
    info->width = image->width = image->major.is_x ? image->major.size : image->minor.size;
    info->height = image->major.is_x ? image->minor.size : image->major.size;
    return BAKE_OK;
}

static void close_radiance(void *handle) {
    radiance_image *image = handle;
    if (image->file) fclose(image->file);
    free(image);
}

static bake_status open_radiance(const char *path, bake_bytes bytes, uint32_t, void **out, image_info *info,
                                 bake_error *error) {
    radiance_image *image = calloc(1, sizeof *image);
    if (!image) return set_memory_error(error);
    image->file = bytes.data ? fmemopen(bytes.data, bytes.size, "rb") : fopen(path, "rb");
    const bake_status status =
        image->file ? read_header(image, info, error) : set_radiance_error(error, strerror(errno));
    if (status == BAKE_OK)
        *out = image;
    else
        close_radiance(image);
    return status;
}

static bake_status read_bytes(FILE *file, uint8_t *out, size_t count, bake_error *error) {
    /* NOLINTNEXTLINE(readability-redundant-parentheses): they avoid glibc's macro, which fails -Wconversion. */
    return (fread_unlocked)(out, 1, count, file) == count ? BAKE_OK : set_radiance_error(error, "it is truncated");
}

/* A code above 128 repeats the next byte (code - 128) times, and any other precedes that many literal bytes. */
static bake_status read_rle_plane(FILE *file, uint8_t *plane, size_t length, bake_error *error) {
    for (size_t x = 0; x < length;) {
        const int code = getc_unlocked(file), value = code > 128 ? getc_unlocked(file) : 0;
        if (code == EOF || value == EOF) return set_radiance_error(error, "it is truncated");
        const size_t count = (size_t)(code > 128 ? code - 128 : code);
        if (count > length - x) return set_radiance_error(error, "a run exceeds its scanline");
        if (code > 128)
            memset(plane + x, value, count);
        else
            TRY(read_bytes(file, plane + x, count, error));
        x += count;
    }
    return BAKE_OK;
}

/* Flat pixels, the first of which is already in `pixel`. In the old run-length coding, (1, 1, 1, n) repeats the
 * previous pixel n times, and each further consecutive marker holds the next 8 bits of the count. */
static bake_status read_flat_scanline(FILE *file, uint8_t pixel[4], uint8_t *planes, size_t length, bake_error *error) {
    unsigned shift = 0;
    for (size_t x = 0;;) {
        if (pixel[0] == 1 && pixel[1] == 1 && pixel[2] == 1) {
            const size_t count = (size_t)pixel[3] << shift;
            if (shift > 16 || count > length - x) return set_radiance_error(error, "a run exceeds its scanline");
            /* At x = 0, the previous pixel is the last of the previous scanline. */
            for (uint8_t *plane = planes; plane < planes + 4 * length; plane += length)
                memset(plane + x, plane[(x + length - 1) % length], count);
            x += count;
            shift += 8;
        } else {
            for (size_t c = 0; c < 4; c++) planes[c * length + x] = pixel[c];
            x++;
            shift = 0;
        }
        if (x == length) return BAKE_OK;
        TRY(read_bytes(file, pixel, 4, error));
    }
}

/* `planes` receives `length` bytes for each of the three mantissas and the exponent. */
static bake_status read_scanline(FILE *file, uint8_t *planes, size_t length, bake_error *error) {
    uint8_t start[4];
    TRY(read_bytes(file, start, sizeof start, error));
    const bool has_rle_marker = length >= MIN_RLE_LENGTH && start[0] == 2 && start[1] == 2;
    if (has_rle_marker && (size_t)(start[2] << 8 | start[3]) == length) {
        for (size_t c = 0; c < 4; c++) TRY(read_rle_plane(file, planes + c * length, length, error));
        return BAKE_OK;
    }
    if (has_rle_marker && start[2] < 128)
        return set_radiance_error(error, "a scanline's length differs from the resolution");
    return read_flat_scanline(file, start, planes, length, error);
}

/* Returns the signed distance in floats between consecutive pixels along `axis`, and adds its start to `origin`. */
static ptrdiff_t get_axis_step(const radiance_image *image, scan_axis axis, size_t stride, ptrdiff_t *origin) {
    const ptrdiff_t step = (ptrdiff_t)(axis.is_x ? stride : stride * image->width);
    if (axis.is_reversed) *origin += step * (axis.size - 1);
    return axis.is_reversed ? -step : step;
}

static bake_status read_radiance_floats(void *handle, size_t stride, float *pixels, bake_error *error) {
    const radiance_image *image = handle;
    const size_t length = image->minor.size;
    uint8_t *planes = calloc(length, 4);
    if (!planes) return set_memory_error(error);
    float scales[256] = {};
    for (int exponent = 1; exponent < 256; exponent++) scales[exponent] = ldexpf(1, exponent - 136);
    ptrdiff_t origin = 0;
    const ptrdiff_t major_step = get_axis_step(image, image->major, stride, &origin);
    const ptrdiff_t minor_step = get_axis_step(image, image->minor, stride, &origin);
    bake_status status = BAKE_OK;
    for (uint32_t scanline = 0; scanline < image->major.size && status == BAKE_OK; scanline++, origin += major_step) {
        status = read_scanline(image->file, planes, length, error);
        for (size_t i = 0; status == BAKE_OK && i < length; i++) {
            float *pixel = pixels + (origin + (ptrdiff_t)i * minor_step);
            const float scale = scales[planes[3 * length + i]];
            for (size_t c = 0; c < 3; c++) pixel[c] = (float)planes[c * length + i] * scale;
        }
    }
    free(planes);
    return status;
}

const image_decoder radiance_decoder = {open_radiance, read_radiance_floats, nullptr, close_radiance};
