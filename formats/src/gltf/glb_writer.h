/* Writes GLB files. */
#pragma once

#include <bake/base.h>
#include <bake/vec3.h>

#include "gltf/glb_layout.h"

#include <cjson/cJSON.h>
#include <stdio.h>

typedef struct glb_segment {
    struct glb_segment *next;
    const void *data;
    size_t size, padding;
    max_align_t storage[];
} glb_segment;

/* Allocation failures are recorded, and reported by glb_finish. */
typedef struct glb_writer {
    cJSON *json, *accessors, *views, *last_accessor;
    glb_segment *first, *last;
    size_t accessor_count, view_count, binary_size;
    bool has_failed, has_overflowed;
} glb_writer;

/* Appends to a document whose first buffer is `binary`. Both must last until glb_finish. */
glb_writer glb_create_writer(cJSON *json, bake_bytes binary);

/* Adds an accessor for `data`, which must last until glb_finish, and names it `key` in `parent`. */
cJSON *glb_add_array(glb_writer *writer, cJSON *parent, const char *key, glb_layout layout, const void *data,
                     size_t count);

/* Like glb_add_array, for a byte array that is split into `count` ranges. */
void glb_add_byte_ranges(glb_writer *writer, cJSON *parent, const char *key, const bake_bytes *ranges, size_t count);

/* Like glb_add_array, but returns storage for the caller to fill, or nullptr if allocation fails. */
void *glb_allocate_array(glb_writer *writer, cJSON *parent, const char *key, glb_layout layout, size_t count);

/* Sets the `min` and `max` that an accessor of positions needs. */
void glb_set_bounds(cJSON *accessor, const bake_vec3 *positions, size_t count);

/* Writes the file, unless that is nullptr, and frees the writer. */
bake_status glb_finish(glb_writer *writer, FILE *file, bake_error *error);
