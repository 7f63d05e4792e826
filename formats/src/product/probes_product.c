/* Irradiance volume files: a manifest with three sidecar textures, or one texture in an engine's layout. */
#include "product/probes_product.h"

#include "bakers/probes/grid.h"
#include "bakers/probes/octahedral_map.h"
#include "bakers/probes/records.h"
#include "container/ktx2.h"
#include "core/status.h"
#include "io/bytes.h"
#include "io/checksum.h"
#include "io/metadata.h"
#include "io/path.h"
#include "math/scalar.h"
#include "product/sh_product.h"
#include "product/shard_arrays.h"

#include <libdeflate.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void describe_grid(cJSON *object, const uint32_t size[3], bake_box bounds) {
    cJSON_AddItemToObject(object, "grid", cJSON_CreateDoubleArray((double[]){size[0], size[1], size[2]}, 3));
    cJSON_AddItemToObject(object, "low", json_create_vec3(bounds.low));
    cJSON_AddItemToObject(object, "high", json_create_vec3(bounds.high));
}

static cJSON *describe_probes(const product_type *type, const bake_probes *probes, const cJSON *settings) {
    cJSON *metadata = create_metadata(type->name, settings);
    describe_grid(metadata, probes->grid, probes->bounds);
    cJSON_AddNumberToObject(metadata, "bands", probes->band_count);
    cJSON_AddNumberToObject(metadata, "invalid", count_invalid_probes(probes));
    return metadata;
}

void format_probe_layout(const bake_probes *probes, char *text, size_t size) {
    if (probes->nested_count)
        snprintf(text, size, "%u probes in %u grids", bake_probe_total_count(probes), probes->nested_count + 1);
    else
        snprintf(text, size, "%u x %u x %u probes", probes->grid[0], probes->grid[1], probes->grid[2]);
}

uint32_t count_invalid_probes(const bake_probes *probes) {
    uint32_t count = 0;
    for (uint32_t probe = 0; probe < bake_probe_total_count(probes); probe++)
        count += !bake_probe_is_valid(probes, probe);
    return count;
}

/* NAME.json has NAME.records.ktx2, NAME.depths.ktx2 and NAME.planes.ktx2. */
static bake_status write_probe_texture(const texture_output *output, const texture_file *content, const char *key,
                                       cJSON *manifest, bake_error *error) {
    char *path, *bytes = nullptr;
    size_t size = 0;
    if (asprintf(&path, "%.*s.%s.ktx2", (int)(strlen(output->path) - strlen(".json")), output->path, key) < 0)
        return set_memory_error(error);
    FILE *file, *memory = open_memstream(&bytes, &size);
    bake_status status = memory ? output->open_file(output->user, path, &file, error) : set_memory_error(error);
    if (status == BAKE_OK) status = container_ktx2.write(memory, content, output->run, error);
    if (memory && ((ferror(memory) | fclose(memory)) != 0 || !bytes)) status = set_memory_error(error);
    if (status == BAKE_OK) {
        const bake_bytes encoded = {(uint8_t *)bytes, size};
        write_checksum(encoded, container_ktx2.locate_metadata(encoded));
        fwrite(bytes, 1, size, file);
    }
    cJSON *entry = cJSON_AddObjectToObject(manifest, key);
    cJSON_AddStringToObject(entry, "file", get_base_name(path));
    cJSON_AddNumberToObject(entry, "crc32", (double)libdeflate_crc32(0, bytes, size));
    free(bytes);
    free(path);
    return status;
}

static void describe_nested_grids(cJSON *manifest, const bake_probes *probes) {
    cJSON *version = json_get(manifest, "version"), *array = cJSON_AddArrayToObject(manifest, "nested");
    if (version) cJSON_SetNumberHelper(version, NESTED_PROBES_FORMAT_VERSION);
    for (uint32_t i = 0; i < probes->nested_count && array; i++) {
        cJSON *entry = cJSON_CreateObject();
        describe_grid(entry, probes->nested[i].grid, probes->nested[i].bounds);
        cJSON_AddItemToArray(array, entry);
    }
}

static bake_status write_manifest(const texture_output *output, const bake_probes *probes, bake_error *error) {
    cJSON *manifest = describe_probes(&probes_product, probes, output->settings),
          *texture_metadata = create_metadata(probe_texture_product.name, output->settings);
    cJSON_AddStringToObject(get_conventions(manifest), "basis", SH_BASIS);
    cJSON_AddStringToObject(get_conventions(manifest), "quantity", "radiance");
    cJSON_AddNumberToObject(manifest, "columns", probes->columns);
    if (probes->nested_count) describe_nested_grids(manifest, probes);
    bake_texture records;
    bake_status status = bake_probes_pack_records(probes, &records, error);
    const struct {
        const char *key, *format;
        bake_texture texture;
    } sidecars[] = {
        {"records", "rgba32f", records}, {"depths", "rg16f", probes->depths}, {"planes", "rgba16f", probes->planes}};
    for (size_t i = 0; i < sizeof sidecars / sizeof *sidecars && status == BAKE_OK; i++) {
        const texture_file content = {.texture = sidecars[i].texture,
                                      .format = find_pixel_format(sidecars[i].format),
                                      .metadata = texture_metadata,
                                      .compression = output->compression};
        status = write_probe_texture(output, &content, sidecars[i].key, manifest, error);
    }
    bake_texture_free(&records);
    if (status == BAKE_OK) status = json_write(output->file, manifest, error);
    cJSON_Delete(manifest);
    cJSON_Delete(texture_metadata);
    return status;
}

/* Bevy's ambient cubes, as its shader reads them: the positive normals in the lower half of y, and an axis to each
 * third of z. */
static bake_status make_bevy_texture(const bake_probes *probes, bake_texture *out, bake_error *error) {
    const uint32_t *n = probes->grid;
    TRY(bake_texture_create((bake_texture){n[0], 2 * n[1], 3 * n[2], 1, 1, 3, nullptr}, out, error));
    bake_vec3 *texel = (bake_vec3 *)out->texels;
    const uint32_t per_slice = n[0] * n[1];
    for (int axis = 0; axis < 3; axis++)
        for (uint32_t z = 0; z < n[2]; z++)
            for (int sign = 1; sign >= -1; sign -= 2) {
                const bake_vec3 normal =
                    bake_scale(bake_v3((float)(axis == 0), (float)(axis == 1), (float)(axis == 2)), (float)sign);
                for (uint32_t i = 0; i < per_slice; i++)
                    *texel++ = bake_probe_irradiance(probes, z * per_slice + i, normal);
            }
    return BAKE_OK;
}

/* three.js's probe grid: 27 floats in seven blocks of RGBA slices, each with its first and last slice repeated. */
static bake_status make_threejs_texture(const bake_probes *probes, bake_texture *out, bake_error *error) {
    const uint32_t *n = probes->grid, per_slice = n[0] * n[1];
    TRY(bake_texture_create((bake_texture){n[0], n[1], 7 * (n[2] + 2), 1, 1, 4, nullptr}, out, error));
    float *value = out->texels;
    for (uint32_t slice = 0; slice < out->depth; slice++) {
        const uint32_t block = slice / (n[2] + 2), padded = slice % (n[2] + 2),
                       z = padded - (padded > 0) - (padded > n[2]);
        for (uint32_t probe = z * per_slice; probe < (z + 1) * per_slice; probe++)
            for (uint32_t i = 4 * block; i < 4 * block + 4; i++)
                *value++ = i < 3 * probes->band_count * probes->band_count
                               ? ((const float *)bake_probe_coefficients(probes, probe))[i]
                               : 0;
    }
    return BAKE_OK;
}

/* Divides by the smallest power of two that brings all values into the format's range, and returns it. */
static float scale_to_format(const bake_texture *texture, const pixel_format *format) {
    const size_t count = bake_texture_texel_count(texture) * texture->channel_count;
    float max_value = 0, scale = 1;
    for (size_t i = 0; i < count; i++) max_value = bake_maxf(max_value, fabsf(texture->texels[i]));
    while (max_value / scale > format->max_value && isfinite(scale)) scale *= 2;
    for (size_t i = 0; i < count; i++) texture->texels[i] /= scale;
    return scale;
}

bake_status write_probes_product(const texture_output *output, const bake_probes *probes, float *scale,
                                 bake_error *error) {
    const probe_layout layout = output->engine->probes;
    *scale = 1;
    if (layout == PROBES_NATIVE) return write_manifest(output, probes, error);
    if (layout == PROBES_THREEJS) soften_dominant_lights(probes);
    TRY(bake_probes_fill(probes, error));
    texture_file content = {.format = find_pixel_format(layout == PROBES_BEVY ? "rgb9e5" : "rgba32f"),
                            .compression = output->compression};
    TRY((layout == PROBES_BEVY ? make_bevy_texture : make_threejs_texture)(probes, &content.texture, error));
    *scale = scale_to_format(&content.texture, content.format);
    content.metadata = describe_probes(&probe_texture_product, probes, output->settings);
    cJSON_AddStringToObject(get_conventions(content.metadata), "layout",
                            layout == PROBES_BEVY ? "Bevy ambient cubes" : "three.js probe grid");
    cJSON_AddNumberToObject(content.metadata, "scale", *scale);
    const bake_status status = container_ktx2.write(output->file, &content, output->run, error);
    cJSON_Delete(content.metadata);
    bake_texture_free(&content.texture);
    return status;
}

static bake_status read_probe_texture(const product_source *source, const cJSON *entry, bool keeps_alpha,
                                      bake_texture *out, bake_error *error) {
    const char *name = cJSON_GetStringValue(json_get(entry, "file"));
    if (!name || strpbrk(name, "/\\"))
        return set_corrupt_error(error, "a texture's file name is missing or contains a directory");
    char *path;
    if (asprintf(&path, "%.*s%s", (int)(get_base_name(source->path) - source->path), source->path, name) < 0)
        return set_memory_error(error);
    bake_bytes bytes;
    texture_file content = {.keeps_alpha = keeps_alpha};
    bake_status status = read_file_bytes(path, source->context, &bytes, error);
    if (status == BAKE_ERROR_DATA || (status == BAKE_OK && (double)libdeflate_crc32(0, bytes.data, bytes.size) !=
                                                               cJSON_GetNumberValue(json_get(entry, "crc32"))))
        status = set_error(error, BAKE_ERROR_DATA, "its texture %s is missing, corrupt or from another bake", name);
    if (status == BAKE_OK) status = container_ktx2.read(bytes, &content, error);
    *out = content.texture;
    cJSON_Delete(content.metadata);
    free(bytes.data);
    free(path);
    return status;
}

static bool has_shape(const bake_texture *texture, bake_texture expected) {
    return texture->width == expected.width && texture->height == expected.height &&
           texture->channel_count == expected.channel_count;
}

static bool has_valid_layout(const bake_probes *probes) {
    return has_valid_grids(probes) && probes->band_count >= 2 && probes->band_count <= 3 && probes->columns > 0 &&
           probes->columns <= BAKE_PROBES_MAX_COUNT;
}

/* The shape of a texture with `texel_count` texels for each probe. */
static bake_texture get_array_shape(const bake_probes *probes, uint32_t texel_count, uint32_t channel_count) {
    return bake_image_shape(probes->columns * texel_count,
                            divide_round_up(bake_probe_total_count(probes), probes->columns), channel_count);
}

/* Files from before there were planes have no dominant lights either. */
static bool has_valid_textures(const bake_probes *probes) {
    const uint32_t columns = probes->columns;
    return has_shape(&probes->records, get_array_shape(probes, probes->band_count * probes->band_count + 2, 3)) &&
           has_shape(&probes->depths, get_tile_atlas_shape(BAKE_DEPTH_SIDE, 2, columns, bake_probe_count(probes))) &&
           (probes->planes.texels ? has_shape(&probes->planes, get_tile_atlas_shape(BAKE_PLANE_SIDE, 3, columns,
                                                                                    bake_probe_total_count(probes))) &&
                                        has_shape(&probes->dominant_lights, get_array_shape(probes, 2, 3))
                                  : probes->nested_count == 0);
}

static bool read_grid(const cJSON *object, uint32_t size[3], bake_box *bounds) {
    bake_vec3 counts;
    if (!json_read_vec3(json_get(object, "grid"), &counts) || !json_read_vec3(json_get(object, "low"), &bounds->low) ||
        !json_read_vec3(json_get(object, "high"), &bounds->high))
        return false;
    for (uint32_t axis = 0; axis < 3; axis++)
        size[axis] = (uint32_t)bake_clampf(get_component(counts, axis), 0, BAKE_PROBES_MAX_COUNT + 1);
    return true;
}

static bool read_layout(const cJSON *manifest, bake_probes *probes) {
    size_t bands, columns;
    if (!read_grid(manifest, probes->grid, &probes->bounds) || !json_read_count(json_get(manifest, "bands"), &bands) ||
        !json_read_count(json_get(manifest, "columns"), &columns) || bands > UINT32_MAX || columns > UINT32_MAX)
        return false;
    probes->band_count = (uint32_t)bands;
    probes->columns = (uint32_t)columns;
    const cJSON *entry;
    cJSON_ArrayForEach(entry, json_get(manifest, "nested")) {
        if (probes->nested_count == BAKE_PROBES_MAX_GRIDS - 1) return false;
        bake_probe_grid *nested = &probes->nested[probes->nested_count++];
        if (!read_grid(entry, nested->grid, &nested->bounds)) return false;
    }
    return has_valid_layout(probes);
}

static bake_status read_packed_records(const product_source *source, const cJSON *entry, bake_probes *probes,
                                       bake_error *error) {
    bake_texture packed = {};
    bake_status status = read_probe_texture(source, entry, true, &packed, error);
    if (status == BAKE_OK &&
        has_shape(&packed, get_array_shape(probes, probes->band_count * probes->band_count + 2, 4)))
        status = unpack_probe_records(&packed, probes, error);
    bake_texture_free(&packed);
    return status;
}

static bake_status read_probes(const product_source *source, product *out, bake_error *error) {
    const cJSON *manifest = out->metadata, *records = json_get(manifest, "records"),
                *planes = json_get(manifest, "planes");
    bake_probes *probes = get_probes(out);
    if (!read_layout(manifest, probes)) return set_corrupt_error(error, "its grid is missing");
    TRY(planes ? read_packed_records(source, records, probes, error)
               : read_probe_texture(source, records, false, &probes->records, error));
    TRY(read_probe_texture(source, json_get(manifest, "depths"), false, &probes->depths, error));
    if (planes) TRY(read_probe_texture(source, planes, false, &probes->planes, error));
    return has_valid_textures(probes) ? BAKE_OK : set_corrupt_error(error, "its textures do not match its grid");
}

static void serialize_probes(shard_stream *stream, bake_shard shard, product *file) {
    bake_probes *probes = get_probes(file);
    if (shard.number == 1) {
        SERIALIZE(stream, probes->grid);
        SERIALIZE(stream, probes->band_count);
        SERIALIZE(stream, probes->columns);
        SERIALIZE(stream, probes->bounds);
        SERIALIZE(stream, probes->nested_count);
        SERIALIZE(stream, probes->nested);
    }
    /* Each shard places the grids again, and another processor could round them differently. */
    serialize_checksum(stream, &probes->bounds, sizeof probes->bounds);
    serialize_checksum(stream, probes->nested, sizeof probes->nested);
    serialize_texture(stream, shard, 3, &probes->records);
    serialize_texture(stream, shard, 3, &probes->dominant_lights);
    serialize_texture(stream, shard, 2, &probes->depths);
    serialize_texture(stream, shard, 3, &probes->planes);
    require_valid(stream, has_valid_layout(probes) && probes->planes.texels && has_valid_textures(probes));
}

static void free_probes(product *file) {
    bake_probes_free(get_probes(file));
}

static size_t evaluate_probes(const product *file, const double *query, float *result) {
    const bake_vec3 point = {(float)query[0], (float)query[1], (float)query[2]};
    bake_vec3 normal;
    if (!read_query_direction(query + 3, &normal)) return 0;
    return write_color_result(bake_probes_irradiance(get_probes(file), point, normal), result);
}

const product_type probes_product = {.name = "probes",
                                     .storage = STORED_AS_JSON,
                                     .data_size = sizeof(bake_probes),
                                     .read = read_probes,
                                     .free_data = free_probes,
                                     .query_fields = "x y z nx ny nz",
                                     .evaluate = evaluate_probes,
                                     .shard_tool = "bake-probes",
                                     .serialize_shard = serialize_probes};
