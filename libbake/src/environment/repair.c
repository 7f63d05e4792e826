/* Repairs NaN, infinite and negative pixels. */
#include <bake/environment.h>

#include "core/memory.h"
#include "core/parallel.h"
#include "core/status.h"
#include "math/scalar.h"

#include <stdlib.h>
#include <string.h>

typedef struct scan_job {
    const bake_texture *image;
    bool *row_needs_repair;
} scan_job;

static bake_status scan_row(void *user, size_t row, uint32_t, bake_error *) {
    const scan_job *job = user;
    const size_t count = (size_t)job->image->width * 3;
    const float *values = job->image->texels + row * count;
    /* Adding 1 to the exponent carries into the sign bit only for Inf and NaN. */
    uint32_t signs = 0;
    for (size_t i = 0; i < count; i++) {
        uint32_t bits;
        memcpy(&bits, values + i, sizeof bits);
        signs |= bits | (bits + 0x00800000U);
    }
    job->row_needs_repair[row] = signs >> 31;
    return BAKE_OK;
}

/* A non-finite channel value and its replacement. */
typedef struct invalid_value {
    size_t index;
    float replacement;
} invalid_value;

/* Returns the value unchanged while it has no finite neighbor. Lat-long images wrap around; faces do not. */
static float interpolate_neighbors(const bake_texture *image, size_t index) {
    const int64_t width = max_u32(image->width, 1), height = max_u32(image->height, 1), pixel = (int64_t)(index / 3);
    const int64_t row = pixel / width, face_top = row - row % height;
    double sum = 0;
    float max_value = 0;
    int count = 0;
    for (int64_t step = 0; step < 9; step++) {
        const int64_t y = row + step / 3 - 1, x = pixel % width + step % 3 - 1;
        if (y < face_top || y >= face_top + height || (image->face_count > 1 && (x < 0 || x >= width))) continue;
        const float value = image->texels[(size_t)(y * width + (x < 0       ? width - 1
                                                                : x < width ? x
                                                                            : 0)) *
                                              3 +
                                          index % 3];
        if (!isfinite(value)) continue;
        sum += value;
        max_value = bake_maxf(max_value, value);
        count++;
    }
    if (count == 0) return image->texels[index];
    return isnan(image->texels[index]) ? (float)(sum / count) : max_value;
}

static bake_status replace_invalid_values(bake_texture *image, invalid_value *values, size_t count, bake_error *error) {
    while (count > 0) {
        for (size_t i = 0; i < count; i++) values[i].replacement = interpolate_neighbors(image, values[i].index);
        size_t remaining_count = 0;
        for (size_t i = 0; i < count; i++) {
            image->texels[values[i].index] = values[i].replacement;
            if (!isfinite(values[i].replacement)) values[remaining_count++] = values[i];
        }
        if (remaining_count == count)
            return set_error(error, BAKE_ERROR_DATA, "every value of one channel is NaN or infinite");
        count = remaining_count;
    }
    return BAKE_OK;
}

/* Zeroes a row's negative values and appends its non-finite ones to `values`. */
static bool collect_invalid_values(bake_texture *image, size_t row, dynamic_array *values, bake_repairs *repairs) {
    if (!reserve_items(values, (size_t)image->width * 3, sizeof(invalid_value))) return false;
    for (size_t pixel = row * image->width; pixel < (row + 1) * image->width; pixel++) {
        bool has_nan = false, has_infinity = false, has_negative = false;
        for (size_t index = pixel * 3; index < pixel * 3 + 3; index++) {
            const float value = image->texels[index];
            if (value < 0) {
                has_negative = true;
                image->texels[index] = 0;
            } else if (!isfinite(value)) {
                *(isnan(value) ? &has_nan : &has_infinity) = true;
                ((invalid_value *)values->items)[values->count++] = (invalid_value){index, 0};
            }
        }
        repairs->nan_count += has_nan;
        repairs->infinite_count += has_infinity;
        repairs->negative_count += has_negative;
    }
    return true;
}

bake_status bake_image_repair(bake_texture *image, const bake_run *run, bake_repairs *repairs, bake_error *error) {
    const size_t row_count = (size_t)image->height * image->face_count;
    *repairs = (bake_repairs){};
    TRY(check_range("channel_count", image->channel_count, 3, 3, error));

    scan_job job = {image, calloc(row_count, sizeof(bool))};
    if (!job.row_needs_repair) return set_memory_error(error);
    dynamic_array values = {};
    bake_status status = parallel_for(run, nullptr, row_count, scan_row, &job, error);
    for (size_t row = 0; row < row_count && status == BAKE_OK; row++)
        if (job.row_needs_repair[row] && !collect_invalid_values(image, row, &values, repairs))
            status = set_memory_error(error);
    if (status == BAKE_OK) status = replace_invalid_values(image, values.items, values.count, error);
    free(values.items);
    free(job.row_needs_repair);
    return status;
}
