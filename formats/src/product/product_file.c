#include "product/product_file.h"

#include "container/container.h"
#include "container/container_registry.h"
#include "container/vf.h"
#include "core/status.h"
#include "gltf/glb_layout.h"
#include "io/bytes.h"
#include "io/checksum.h"
#include "io/metadata.h"
#include "product/registry.h"
#include "product/shard_file.h"

#include <stdlib.h>
#include <string.h>

static bake_bytes locate_metadata(bake_bytes file) {
    const file_type type = detect_file_type(file);
    if (type == FILE_JSON) return file;
    if (type == FILE_GLB) return glb_locate_metadata(file);
    if (type == FILE_SHARD) return locate_shard_header(file);
    const container *kind = find_container(type);
    return kind && kind->locate_metadata ? kind->locate_metadata(file) : (bake_bytes){};
}

void write_product_checksum(bake_bytes file) {
    write_checksum(file, locate_metadata(file));
}

/* Runs the reader of the kind that out->metadata names. */
static bake_status read_contents(const product_source *source, product_storage storage, product *out,
                                 bake_error *error) {
    TRY(validate_metadata(out->metadata, error));
    const char *name = json_get(out->metadata, "kind")->valuestring;
    product_kind kind = 0;
    while (kind < PRODUCT_KIND_COUNT && strcmp(get_product_name(kind), name) != 0) kind++;
    if (kind == PRODUCT_KIND_COUNT)
        return set_error(error, BAKE_ERROR_DATA, "a newer bake wrote this file (kind '%s'); upgrade to read it", name);
    const product_type *type = get_product_type(kind);
    if (storage == STORED_AS_JSON && json_get(out->metadata, "crc32"))
        return set_error(error, BAKE_ERROR_DATA, "this is the sidecar of a volume; give the .vf file");
    if (storage != type->storage) return set_corrupt_error(error, "its kind does not match its container");
    TRY(init_product(kind, out, error));
    return type->read ? type->read(source, out, error) : BAKE_OK;
}

static bake_status read_texture(const product_source *source, const container *kind, bake_bytes bytes, product *out,
                                bake_error *error) {
    texture_file content = {};
    bake_status status = kind->read(bytes, &content, error);
    if (status == BAKE_OK && kind->type == FILE_VF)
        status = read_vf_sidecar(source->path, source->context, &content, error);
    out->metadata = content.metadata;
    out->texture = content.texture;
    out->format = content.format;
    return status == BAKE_OK ? read_contents(source, STORED_AS_TEXTURE, out, error) : status;
}

static bake_status read_glb(product_source source, bake_bytes bytes, product *out, bake_error *error) {
    gltf_document document = {.context = source.context};
    source.glb = &document;
    bake_status status = parse_document(bytes, &document, error);
    out->metadata = cJSON_Duplicate(gltf_get_extension(document.json, GLB_EXTENSION), true);
    if (status == BAKE_OK) status = read_contents(&source, STORED_AS_GLB, out, error);
    free_document(&document);
    return status;
}

static bake_status read_container(const product_source *source, bake_bytes bytes, product *out, bake_error *error) {
    const container *kind = find_container(out->container_type);
    if (kind && kind->read) return read_texture(source, kind, bytes, out, error);
    if (out->container_type == FILE_GLB) return read_glb(*source, bytes, out, error);
    if (out->container_type == FILE_SHARD) {
        shard_file shard;
        TRY(open_shard(bytes, &shard, error));
        out->metadata = shard.header;
        return read_contents(source, STORED_AS_SHARD, out, error);
    }
    if (out->container_type != FILE_JSON)
        return set_error(error, BAKE_ERROR_DATA, "this is not a baked file that can be read back");
    out->metadata = json_parse(bytes);
    return out->metadata ? read_contents(source, STORED_AS_JSON, out, error)
                         : set_corrupt_error(error, "it is not valid JSON");
}

bake_status parse_product(const char *path, bake_bytes bytes, const io_context *context, product *out,
                          bake_error *error) {
    *out = (product){.container_type = detect_file_type(bytes)};
    const bake_bytes metadata = locate_metadata(bytes);
    bake_status status = read_container(&(product_source){path, context, nullptr}, bytes, out, error);
    const bool is_foreign = status != BAKE_OK && (out->container_type == FILE_JSON ? !json_get(out->metadata, "kind")
                                                                                   : !out->metadata && !metadata.data);
    if (status == BAKE_OK) status = verify_checksum(bytes, metadata, error);
    if (status != BAKE_OK) free_product(out);
    out->container_type = detect_file_type(bytes);
    out->file_size = bytes.size;
    out->is_foreign = is_foreign;
    return status;
}

bake_status read_product(const char *path, const io_context *context, product *out, bake_error *error) {
    *out = (product){};
    bake_bytes bytes;
    TRY(read_file_bytes(path, context, &bytes, error));
    const bake_status status = parse_product(path, bytes, context, out, error);
    free(bytes.data);
    return status;
}
