/* Unity VFX Graph's volume file: "VF_F", three 16-bit sizes, and floats with x fastest. It has no metadata field, so
 * the metadata is in a sidecar file, NAME.vf.json, with the CRC-32 of the floats. */
#include "container/vf.h"

#include "core/status.h"
#include "io/bytes.h"
#include "io/checksum.h"
#include "io/json.h"

#include <libdeflate.h>
#include <stdlib.h>
#include <string.h>

static bake_status write_vf(FILE *file, const texture_file *content, const bake_run *run, bake_error *error) {
    const bake_texture *volume = &content->texture;
    const uint16_t sizes[3] = {(uint16_t)volume->width, (uint16_t)volume->height, (uint16_t)volume->depth};
    fputs(VF_MAGIC, file);
    fwrite(sizes, sizeof sizes, 1, file);
    return write_texels(file, content, volume, run, error);
}

static bake_status read_vf(bake_bytes bytes, texture_file *out, bake_error *error) {
    uint16_t sizes[3];
    if (!read_at(bytes, strlen(VF_MAGIC), sizes, sizeof sizes)) return set_corrupt_error(error, "no header");
    out->format = find_pixel_format("r32f");
    TRY(create_stored_texture((bake_texture){sizes[0], sizes[1], sizes[2], 1, 1, 1, nullptr}, bytes.size, out, error));
    return read_texels(slice_bytes(bytes, strlen(VF_MAGIC) + sizeof sizes, get_stored_size(out, &out->texture)), out,
                       &out->texture, error);
}

const container container_vf = {FILE_VF, 1U << PACK_FLOAT, false, write_vf, read_vf, nullptr};

static double compute_texel_crc(const bake_texture *volume) {
    return (double)libdeflate_crc32(0, volume->texels, bake_texture_texel_count(volume) * sizeof(float));
}

bake_status write_vf_sidecar(FILE *file, const texture_file *content, bake_error *error) {
    cJSON_AddNumberToObject(content->metadata, "crc32", compute_texel_crc(&content->texture));
    return json_write(file, content->metadata, error);
}

bake_status read_vf_sidecar(const char *path, const io_context *context, texture_file *content, bake_error *error) {
    char *name;
    if (asprintf(&name, "%s" VF_SIDECAR_SUFFIX, path) < 0) return set_memory_error(error);
    bake_bytes bytes;
    bake_status status = read_file_bytes(name, context, &bytes, error);
    content->metadata = json_parse(bytes);
    if (status == BAKE_OK) status = verify_checksum(bytes, bytes, error);
    if (status != BAKE_ERROR_MEMORY &&
        cJSON_GetNumberValue(json_get(content->metadata, "crc32")) != compute_texel_crc(&content->texture))
        status = set_error(
            error, BAKE_ERROR_DATA,
            "the sidecar file %s, which holds the volume's bounds, is missing, corrupt or from another bake", name);
    free(bytes.data);
    free(name);
    return status;
}
