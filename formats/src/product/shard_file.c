/* A shard file is SHARD_MAGIC, a length-prefixed JSON header, noise statistics and arrays. Shard 1 also holds what all
 * shards have in common, such as the mesh. */
#include "product/shard_file.h"

#include "core/status.h"
#include "io/bytes.h"
#include "io/checksum.h"
#include "io/metadata.h"
#include "product/registry.h"
#include "product/shard_arrays.h"

#include <stdlib.h>
#include <string.h>

static bake_status finish_stream(shard_stream *stream, bake_error *error) {
    if (stream->status == BAKE_ERROR_MEMORY) return set_memory_error(error);
    return require_valid(stream, stream->remaining.size == 0)
               ? BAKE_OK
               : set_corrupt_error(error, "its array sizes are inconsistent");
}

bake_status write_shard(FILE *file, cJSON *header, bake_shard shard, bake_noise_stats noise_stats, product *data,
                        bake_error *error) {
    const product_type *type = get_product_type(data->kind);
    cJSON_AddStringToObject(header, "tool", type->shard_tool);
    cJSON_AddNumberToObject(header, "number", shard.number);
    cJSON_AddNumberToObject(header, "count", shard.count);
    char *json = cJSON_PrintUnformatted(header);
    if (!json) return set_memory_error(error);
    shard_stream stream = {.file = file};
    fputs(SHARD_MAGIC, file);
    serialize_text(&stream, &json);
    free(json);
    SERIALIZE(&stream, noise_stats);
    if (shard.number == 0)
        serialize_buffer(&stream, shard.preparation);
    else
        type->serialize_shard(&stream, shard, data);
    return finish_stream(&stream, error);
}

static bool find_shard_kind(const char *tool, product_kind *kind) {
    for (*kind = 0; tool && *kind < PRODUCT_KIND_COUNT; ++*kind) {
        const char *candidate = get_product_type(*kind)->shard_tool;
        if (candidate && strcmp(candidate, tool) == 0) return true;
    }
    return false;
}

static bake_status parse_header(shard_file *shard, bake_error *error) {
    TRY(validate_metadata(shard->header, error));
    const char *generator = cJSON_GetStringValue(json_get(shard->header, "generator"));
    size_t number, count;
    if (!generator || !find_shard_kind(cJSON_GetStringValue(json_get(shard->header, "tool")), &shard->kind) ||
        !json_read_count(json_get(shard->header, "number"), &number) ||
        !json_read_count(json_get(shard->header, "count"), &count) || number > count || count > SHARD_MAX_COUNT)
        return set_corrupt_error(error, "its header is incomplete");
    if (strncmp(generator, "bake ", 5) != 0 || strcmp(generator + 5, bake_version()) != 0)
        return set_error(error, BAKE_ERROR_DATA, "%s wrote this shard, and this is bake %s", generator, bake_version());
    shard->number = (uint32_t)number;
    shard->count = (uint32_t)count;
    return BAKE_OK;
}

bake_bytes locate_shard_header(bake_bytes bytes) {
    size_t length;
    if (!read_at(bytes, strlen(SHARD_MAGIC), &length, sizeof length)) return (bake_bytes){};
    return slice_bytes(bytes, strlen(SHARD_MAGIC) + sizeof length, length);
}

static bake_status read_noise_stats(shard_file *shard, bake_error *error) {
    if (!read_at(shard->body, 0, &shard->noise_stats, sizeof shard->noise_stats))
        return set_corrupt_error(error, "it has no noise statistics");
    shard->body = skip_bytes(shard->body, sizeof shard->noise_stats);
    return BAKE_OK;
}

bake_status open_shard(bake_bytes bytes, shard_file *out, bake_error *error) {
    *out = (shard_file){};
    if (detect_file_type(bytes) != FILE_SHARD) return set_error(error, BAKE_ERROR_DATA, "this is not a shard file");
    const bake_bytes header = locate_shard_header(bytes);
    out->header = header.data ? json_parse(header) : nullptr;
    if (!out->header) return set_corrupt_error(error, "it has no header");
    out->body = skip_bytes(bytes, (size_t)(header.data - bytes.data) + header.size);
    bake_status status = verify_checksum(bytes, header, error);
    if (status == BAKE_OK) status = parse_header(out, error);
    if (status == BAKE_OK) status = read_noise_stats(out, error);
    if (status != BAKE_OK) cJSON_Delete(out->header);
    return status;
}

bake_status read_shard_preparation(const shard_file *shard, bake_bytes *out, bake_error *error) {
    shard_stream stream = {.remaining = shard->body};
    *out = (bake_bytes){};
    serialize_buffer(&stream, out);
    return finish_stream(&stream, error);
}

bake_status merge_shard(const shard_file *shard, product *data, bake_error *error) {
    shard_stream stream = {.remaining = shard->body};
    get_product_type(data->kind)->serialize_shard(&stream, (bake_shard){shard->number, shard->count, nullptr}, data);
    return finish_stream(&stream, error);
}
