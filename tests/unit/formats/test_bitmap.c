#include "container/image_containers.h"
#include "core/parallel.h"
#include "image/image_read.h"
#include "image/image_write.h"
#include "support.h"

#include <stdlib.h>
#include <string.h>

static const bake_run single_thread_run = {.thread_count = 1};
static const io_context context = {.run = &single_thread_run};
static uint8_t orange_rgba[4] = {255, 188, 0, 255};
static float orange_linear[3] = {1, 0.5F, 0};

/* One orange pixel in each format. TGA has no magic number, and the others have misleading names. */
typedef struct named_file {
    const char *path;
    bake_bytes bytes;
} named_file;
constexpr size_t FILE_COUNT = 5;

static bake_status check_orange_bitmap(void *user, size_t item, uint32_t, bake_error *error) {
    const named_file *file = (const named_file *)user + item % FILE_COUNT;
    bake_bitmap bitmap;
    const bake_status status = read_bitmap(file->path, file->bytes, &context, &bitmap, error);
    if (status != BAKE_OK) return status;
    const bool is_orange = bitmap.width == 1 && bitmap.height == 1 && memcmp(bitmap.texels, orange_rgba, 4) == 0;
    free(bitmap.texels);
    return is_orange ? BAKE_OK : BAKE_ERROR_DATA;
}

static FILE *open_memory_file(named_file *file) {
    FILE *stream = open_memstream((char **)&file->bytes.data, &file->bytes.size);
    assert_non_null(stream);
    return stream;
}

TEST(formats_are_detected_from_bytes_and_decoded_concurrently) {
    uint8_t tga[21] = {[2] = 2, [12] = 1, [14] = 1, [16] = 24, [19] = 188, 255};
    uint8_t bmp[58] = {'B', 'M', 58, [10] = 54, [14] = 40, [18] = 1, [22] = 1, [26] = 1, [28] = 24, [55] = 188, 255};
    named_file files[FILE_COUNT] = {
        {"missing.jpg"}, {"missing.png"}, {""}, {"missing.tga", {tga, sizeof tga}}, {"missing.png", {bmp, sizeof bmp}}};
    const texture_file linear = {.texture = {1, 1, 1, 1, 1, 3, orange_linear},
                                 .format = find_pixel_format("rgba16f"),
                                 .metadata = cJSON_CreateObject()};
    FILE *streams[] = {open_memory_file(&files[0]), open_memory_file(&files[1]), open_memory_file(&files[2])};
    assert_ok(write_png_bitmap(streams[0], &(bake_bitmap){1, 1, orange_rgba}, nullptr));
    assert_ok(write_hdr_image(streams[1], &linear.texture, nullptr));
    assert_ok(container_exr.write(streams[2], &linear, nullptr, nullptr));
    for (int i = 0; i < 3; i++) fclose(streams[i]);
    assert_ok(
        parallel_for(&(bake_run){.thread_count = 8}, nullptr, 100 * FILE_COUNT, check_orange_bitmap, files, nullptr));
    for (int i = 0; i < 3; i++) free(files[i].bytes.data);
    cJSON_Delete(linear.metadata);
}

TEST(truncated_ktx2_is_a_data_error_with_libktx_and_an_installation_error_without) {
    uint8_t magic[] = KTX2_MAGIC;
    bake_bitmap bitmap;
    bake_error error;
    assert_int_equal(read_bitmap("a.png", (bake_bytes){magic, sizeof magic}, &context, &bitmap, &error),
                     has_basis_decoder() ? BAKE_ERROR_DATA : BAKE_ERROR_INSTALLATION);
    assert_non_null(strstr(error.message, has_basis_decoder() ? "KTX2" : "install libktx"));
}

RUN_TESTS(T(formats_are_detected_from_bytes_and_decoded_concurrently),
          T(truncated_ktx2_is_a_data_error_with_libktx_and_an_installation_error_without))
