/* After the Ultra HDR Image Format 1.1, with a weight of 1. For a gain map sample g in [0, 1], filtered bilinearly:
 *
 *     stops = mix(min_stops, max_stops, g^(1 / gamma))
 *     hdr = (sdr + sdr_offset) 2^stops - hdr_offset */
#include "image/gain_map.h"

#include <bake/scene.h>
#include <bake/vec3.h>

#include "core/parallel.h"
#include "core/status.h"
#include "image/gain_map_metadata.h"
#include "image/image_reader.h"

#include <stdlib.h>

typedef struct gain_job {
    const gain_map *map;
    bake_bitmap samples;
    bake_texture *image;
} gain_job;

typedef struct linear_taps {
    size_t first, second;
    float second_weight;
} linear_taps;

/* Maps the center of pixel `index` of `size` to the samples of an axis with `sample_count`. */
static linear_taps get_linear_taps(size_t index, uint32_t size, uint32_t sample_count) {
    const double position = ((double)index + 0.5) * sample_count / size - 0.5;
    const size_t first = position > 0 ? (size_t)position : 0;
    return (linear_taps){first, first + 1 < sample_count ? first + 1 : first,
                         position > 0 ? (float)(position - (double)first) : 0};
}

static float interpolate(float first, float second, float second_weight) {
    return first + (second - first) * second_weight;
}

static bake_status boost_row(void *user, size_t y, uint32_t, bake_error *) {
    const gain_job *job = user;
    const gain_map *map = job->map;
    const linear_taps rows = get_linear_taps(y, job->image->height, job->samples.height);
    const uint8_t *top = job->samples.texels + 4 * rows.first * job->samples.width;
    const uint8_t *bottom = job->samples.texels + 4 * rows.second * job->samples.width;
    float *pixel = job->image->texels + 3 * y * job->image->width;
    for (size_t x = 0; x < job->image->width; x++, pixel += 3) {
        const linear_taps columns = get_linear_taps(x, job->image->width, job->samples.width);
        for (size_t c = 0; c < 3; c++) {
            const size_t left = 4 * columns.first + c, right = 4 * columns.second + c;
            float recovery =
                interpolate(interpolate(top[left], top[right], columns.second_weight),
                            interpolate(bottom[left], bottom[right], columns.second_weight), rows.second_weight) /
                UINT8_MAX;
            if (map->gamma[c] != 1) recovery = powf(recovery, 1 / map->gamma[c]);
            const float gain = exp2f(interpolate(map->min_stops[c], map->max_stops[c], recovery));
            pixel[c] = bake_maxf((pixel[c] + map->sdr_offset[c]) * gain - map->hdr_offset[c], 0);
        }
    }
    return BAKE_OK;
}

bake_status apply_gain_map(const char *path, bake_bytes file, const io_context *context, bake_texture *image,
                           bake_error *error) {
    gain_map map;
    TRY(find_gain_map(file, &map, error));
    if (map.is_declared && !map.jpeg.data)
        report_warning(context, "%s: the gain map that it declares is missing, so only the SDR image is read", path);
    if (!map.jpeg.data || map.is_base_hdr) return BAKE_OK;
    image_reader reader;
    gain_job job = {.map = &map, .image = image};
    TRY(open_image_reader(path, map.jpeg, context, &reader, error));
    bake_status status = read_integer_bitmap(&reader, &job.samples, error);
    close_image_reader(&reader);
    if (status == BAKE_OK) status = parallel_for(context->run, nullptr, image->height, boost_row, &job, error);
    free(job.samples.texels);
    return status;
}
