#include "gltf/glb_writer.h"

#include "core/memory.h"
#include "core/status.h"
#include "io/bytes.h"
#include "io/json.h"

#include <stdlib.h>
#include <string.h>

/* If `data` is nullptr, the segment allocates its own storage. */
static void add_segment(glb_writer *writer, const void *data, size_t size, bool ends_view) {
    glb_segment *segment = allocate_array(sizeof *segment + (data ? 0 : size), 1);
    writer->has_failed |= !segment;
    if (!segment) return;
    const size_t end = writer->binary_size + size;
    *segment = (glb_segment){nullptr, data ? data : segment->storage, size, ends_view ? align_up(end, 4) - end : 0};
    *(writer->last ? &writer->last->next : &writer->first) = segment;
    writer->binary_size = end + segment->padding;
    writer->last = segment;
}

glb_writer glb_create_writer(cJSON *json, bake_bytes binary) {
    glb_writer writer = {.json = json,
                         .accessors = json_ensure_array(json, "accessors"),
                         .views = json_ensure_array(json, "bufferViews")};
    writer.accessor_count = (size_t)cJSON_GetArraySize(writer.accessors);
    writer.view_count = (size_t)cJSON_GetArraySize(writer.views);
    if (binary.size) add_segment(&writer, binary.data, binary.size, true);
    return writer;
}

static cJSON *describe_array(glb_writer *writer, cJSON *parent, const char *key, glb_layout layout, size_t count) {
    cJSON *view = json_append_object(writer->views), *accessor = json_append_object(writer->accessors);
    writer->last_accessor = accessor;
    cJSON_AddNumberToObject(view, "buffer", 0);
    cJSON_AddNumberToObject(view, "byteOffset", (double)writer->binary_size);
    cJSON_AddNumberToObject(view, "byteLength", (double)(count * get_element_size(layout)));
    if (layout.target) cJSON_AddNumberToObject(view, "target", layout.target);
    cJSON_AddNumberToObject(accessor, "bufferView", (double)writer->view_count++);
    cJSON_AddNumberToObject(accessor, "componentType", layout.component_type);
    cJSON_AddNumberToObject(accessor, "count", (double)count);
    cJSON_AddStringToObject(accessor, "type", get_type_name(layout));
    json_set(parent, key, cJSON_CreateNumber((double)writer->accessor_count++));
    return accessor;
}

cJSON *glb_add_array(glb_writer *writer, cJSON *parent, const char *key, glb_layout layout, const void *data,
                     size_t count) {
    const size_t size = count * get_element_size(layout);
    cJSON *accessor = describe_array(writer, parent, key, layout, count);
    writer->has_overflowed |= data && layout.component_type == GLB_FLOAT && !are_finite(data, size / sizeof(float));
    add_segment(writer, data, size, true);
    return accessor;
}

void glb_add_byte_ranges(glb_writer *writer, cJSON *parent, const char *key, const bake_bytes *ranges, size_t count) {
    size_t total = 0;
    for (size_t i = 0; i < count; i++) total += ranges[i].size;
    describe_array(writer, parent, key, (glb_layout){GLB_UBYTE, 1, GLB_NO_TARGET}, total);
    for (size_t i = 0; i < count; i++) add_segment(writer, ranges[i].data, ranges[i].size, i + 1 == count);
}

void *glb_allocate_array(glb_writer *writer, cJSON *parent, const char *key, glb_layout layout, size_t count) {
    glb_add_array(writer, parent, key, layout, nullptr, count);
    return writer->has_failed ? nullptr : writer->last->storage;
}

void glb_set_bounds(cJSON *accessor, const bake_vec3 *positions, size_t count) {
    bake_box box = bake_box_empty();
    for (size_t i = 0; i < count; i++) box = bake_box_with(box, positions[i]);
    json_set(accessor, "min", json_create_vec3(box.low));
    json_set(accessor, "max", json_create_vec3(box.high));
}

static bake_status write_chunks(const glb_writer *writer, const char *json, FILE *file, bake_error *error) {
    const size_t length = strlen(json), padded = align_up(length, 4);
    const size_t total = GLB_HEADER_SIZE + 2 * GLB_CHUNK_HEADER_SIZE + padded + writer->binary_size;
    if (writer->has_overflowed) return set_error(error, BAKE_ERROR_DATA, "the result is too large for 32-bit floats");
    if (total > UINT32_MAX)
        return set_error(
            error, BAKE_ERROR_DATA,
            "the result has %zu bytes, and a GLB holds at most 4 GB; use fewer bands, or bake fewer nodes at a time",
            total);
    const uint32_t header[] = {GLB_MAGIC, 2, (uint32_t)total, (uint32_t)padded, GLB_JSON_CHUNK};
    fwrite(header, sizeof header, 1, file);
    fwrite(json, 1, length, file);
    write_padding(file, ' ', padded - length);
    write_u32(file, (uint32_t)writer->binary_size);
    write_u32(file, GLB_BINARY_CHUNK);
    for (const glb_segment *segment = writer->first; segment; segment = segment->next) {
        fwrite(segment->data, 1, segment->size, file);
        write_padding(file, 0, segment->padding);
    }
    return BAKE_OK;
}

bake_status glb_finish(glb_writer *writer, FILE *file, bake_error *error) {
    cJSON *buffers = json_ensure_array(writer->json, "buffers");
    json_set(buffers && buffers->child ? buffers->child : json_append_object(buffers), "byteLength",
             cJSON_CreateNumber((double)writer->binary_size));
    char *json = json_print_exact(writer->json);
    const bake_status status = !file                         ? BAKE_OK
                               : json && !writer->has_failed ? write_chunks(writer, json, file, error)
                                                             : set_memory_error(error);
    cJSON_free(json);

    for (glb_segment *segment = writer->first, *next; segment; segment = next) {
        next = segment->next;
        free(segment);
    }
    return status;
}
