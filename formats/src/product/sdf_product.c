/* Distance volume files. A stored value v stands for the distance v * scale + bias. */
#include "product/sdf_product.h"

#include "container/vf.h"
#include "core/status.h"
#include "io/bytes.h"
#include "io/metadata.h"
#include "product/shard_arrays.h"

#include <float.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct distance_encoding {
    double scale, bias;
} distance_encoding;

static size_t get_voxel_count(const bake_sdf *sdf) {
    return bake_texture_texel_count(&sdf->distances);
}

static float get_max_magnitude(const bake_sdf *sdf) {
    float max_value = FLT_MIN;
    for (size_t i = 0, count = get_voxel_count(sdf); i < count; i++)
        max_value = bake_maxf(max_value, fabsf(sdf->distances.texels[i]));
    return max_value;
}

static double get_max_extent(const bake_sdf *sdf) {
    const bake_texture *volume = &sdf->distances;
    return fmax(volume->width, fmax(volume->height, volume->depth)) * sdf->voxel_size;
}

static distance_encoding choose_encoding(const texture_output *output, const bake_sdf *sdf, float range) {
    const pixel_format *format = output->format;
    if (format->max_value == 1) {
        const double limit = range > 0 ? range : get_max_magnitude(sdf);
        return (distance_encoding){2 * limit, -limit};
    }
    if (output->engine->sdf.has_unit_box) return (distance_encoding){get_max_extent(sdf), 0};
    /* Half floats cannot hold a huge mesh's distances, nor resolve a tiny one's, so those are stored in voxels. */
    if (format->packing == PACK_HALF && (sdf->voxel_size < 1e-5 || get_max_magnitude(sdf) > format->max_value))
        return (distance_encoding){sdf->voxel_size, 0};
    return (distance_encoding){1, 0};
}

static void mirror_x(const bake_texture *volume) {
    for (float *row = volume->texels, *end = row + bake_texture_texel_count(volume); row < end; row += volume->width)
        for (uint32_t x = 0; x < volume->width / 2; x++) {
            const float left = row[x];
            row[x] = row[volume->width - 1 - x];
            row[volume->width - 1 - x] = left;
        }
}

static cJSON *describe_sdf(const texture_output *output, const bake_sdf *sdf, distance_encoding encoding) {
    const bake_texture *volume = &sdf->distances;
    const double sizes[3] = {volume->width, volume->height, volume->depth};
    double high[3];
    for (int axis = 0; axis < 3; axis++) high[axis] = sdf->low[axis] + sizes[axis] * sdf->voxel_size;
    cJSON *metadata = create_metadata(sdf_product.name, output->settings), *conventions = get_conventions(metadata);
    cJSON_AddStringToObject(conventions, "quantity",
                            "distance = value * scale + bias, negative inside, at voxel centres");
    cJSON_AddStringToObject(conventions, "lookup", lookup_names[output->engine->sdf.lookup]);
    cJSON_AddItemToObject(metadata, "size", cJSON_CreateDoubleArray(sizes, 3));
    cJSON_AddItemToObject(metadata, "low", cJSON_CreateDoubleArray(sdf->low, 3));
    cJSON_AddItemToObject(metadata, "high", cJSON_CreateDoubleArray(high, 3));
    cJSON_AddNumberToObject(metadata, "voxel_size", sdf->voxel_size);
    cJSON_AddNumberToObject(metadata, "scale", encoding.scale);
    cJSON_AddNumberToObject(metadata, "bias", encoding.bias);
    /* Rounding to integers can lift a sheet's distance by half a step. */
    const double step =
        output->format->max_value == 1 ? encoding.scale / (exp2(8 * output->format->block_bytes) - 1) : 0;
    cJSON_AddNumberToObject(metadata, "hit_threshold", BAKE_SDF_HIT_THRESHOLD * sdf->voxel_size + step / 2);
    cJSON *mesh = cJSON_AddObjectToObject(metadata, "mesh");
    cJSON_AddNumberToObject(mesh, "open_edges", sdf->report.open_edge_count);
    cJSON_AddNumberToObject(mesh, "sheets", sdf->report.sheet_count);
    cJSON_AddNumberToObject(mesh, "duplicate_triangles", sdf->report.duplicate_count);
    cJSON_AddNumberToObject(mesh, "turned_triangles", sdf->report.turned_count);
    cJSON_AddNumberToObject(mesh, "filled_shells", sdf->report.filled_count);
    return metadata;
}

static bake_status write_sidecar(const texture_output *output, const texture_file *content, bake_error *error) {
    char *path;
    FILE *file;
    if (asprintf(&path, "%s" VF_SIDECAR_SUFFIX, output->path) < 0) return set_memory_error(error);
    const bake_status status = output->open_file(output->user, path, &file, error);
    free(path);
    return status == BAKE_OK ? write_vf_sidecar(file, content, error) : status;
}

bake_status write_sdf_product(const texture_output *output, bake_sdf *sdf, float range, bake_error *error) {
    const distance_encoding encoding = choose_encoding(output, sdf, range);
    const float limit = range > 0 ? range : INFINITY, max_stored = output->format->max_value == 1 ? 1 : INFINITY;
    float *values = sdf->distances.texels;
    for (size_t i = 0, count = encoding.scale != 1 || encoding.bias != 0 || range > 0 ? get_voxel_count(sdf) : 0;
         i < count; i++)
        values[i] =
            bake_minf((float)((bake_clampf(values[i], -limit, limit) - encoding.bias) / encoding.scale), max_stored);
    if (output->engine->sdf.lookup == LOOKUP_MINUS_X) mirror_x(&sdf->distances);
    const texture_file content = {.texture = sdf->distances,
                                  .format = output->format,
                                  .metadata = describe_sdf(output, sdf, encoding),
                                  .compression = output->compression};
    bake_status status = output->container->write(output->file, &content, output->run, error);
    if (status == BAKE_OK && output->container->type == FILE_VF) status = write_sidecar(output, &content, error);
    cJSON_Delete(content.metadata);
    return status;
}

static bake_status read_sdf(const product_source *, product *out, bake_error *error) {
    const cJSON *metadata = out->metadata;
    const distance_encoding encoding = {cJSON_GetNumberValue(json_get(metadata, "scale")),
                                        cJSON_GetNumberValue(json_get(metadata, "bias"))};
    bake_sdf *sdf = get_sdf(out);
    sdf->voxel_size = cJSON_GetNumberValue(json_get(metadata, "voxel_size"));
    for (int axis = 0; axis < 3; axis++)
        sdf->low[axis] = cJSON_GetNumberValue(cJSON_GetArrayItem(json_get(metadata, "low"), axis));
    uint32_t lookup;
    if (out->texture.face_count != 1 || out->texture.channel_count != 1 || out->texture.level_count != 1)
        return set_corrupt_error(error, "it is not a one-channel volume");
    if (!isfinite(encoding.scale + encoding.bias + sdf->voxel_size + sdf->low[0] + sdf->low[1] + sdf->low[2]) ||
        sdf->voxel_size <= 0 ||
        !json_read_choice(json_get(get_conventions(metadata), "lookup"), lookup_names, LOOKUP_MINUS_X + 1, &lookup))
        return set_corrupt_error(error, "its bounds, scale or bias are missing");
    sdf->distances = out->texture;
    for (size_t i = 0, count = get_voxel_count(sdf); i < count; i++)
        sdf->distances.texels[i] = (float)(sdf->distances.texels[i] * encoding.scale + encoding.bias);
    if (lookup == LOOKUP_MINUS_X) mirror_x(&sdf->distances);
    return BAKE_OK;
}

static void serialize_sdf(shard_stream *stream, bake_shard shard, product *file) {
    bake_sdf *sdf = get_sdf(file);
    if (shard.number == 1) {
        SERIALIZE(stream, sdf->low);
        SERIALIZE(stream, sdf->voxel_size);
        SERIALIZE(stream, sdf->report);
    }
    serialize_texture(stream, shard, 1, &sdf->distances);
}

static void free_sdf(product *file) {
    if (get_sdf(file)->distances.texels != file->texture.texels) bake_sdf_free(get_sdf(file));
}

static size_t evaluate_sdf(const product *file, const double *query, float *result) {
    result[0] = bake_sdf_sample(get_sdf(file), query);
    return 1;
}

const product_type sdf_product = {.name = "sdf",
                                  .storage = STORED_AS_TEXTURE,
                                  .data_size = sizeof(bake_sdf),
                                  .read = read_sdf,
                                  .free_data = free_sdf,
                                  .query_fields = "x y z",
                                  .evaluate = evaluate_sdf,
                                  .shard_tool = "bake-sdf",
                                  .serialize_shard = serialize_sdf};
