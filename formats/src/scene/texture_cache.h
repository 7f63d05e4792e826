/* Loads each of a document's images at most once, and decodes in parallel those that a bake samples. */
#pragma once
#include <bake/scene.h>

#include "gltf/document.h"
#include "scene/import_options.h"

typedef struct cached_image {
    bake_bytes file;
    char *path; /* Its file, or a name whose extension gives the format. */
    bool is_loaded, owns_file, has_failed;
    bool is_sampled, is_decoded, is_opaque;
    bool needs_full_size, needs_full_size_alpha; /* The latter has no effect on an opaque image. */
    bake_error *failure;                         /* Of the decoder, until it is reported. */
} cached_image;

typedef struct texture_cache {
    gltf_document *document;
    cached_image *images; /* By image index. */
    bake_bitmap *bitmaps; /* By image index; borrowed. An image that cannot be read has no texels. */
    const scene_options *options;
} texture_cache;

/* Returns the index of the image that bake reads for a glTF texture, or GLTF_NONE. */
uint32_t select_texture_image(const gltf_document *document, const cJSON *texture);

/* Sets the image's `file`. If that cannot be read, sets `has_failed` and warns, or fails if the image is
 * sampled and options->requires_textures is set. */
bake_status load_image_file(const texture_cache *cache, uint32_t index, bake_error *error);

/* Decodes the images that have `is_sampled` set, and reduces them to at most `max_size` texels a side unless that is 0.
 */
bake_status decode_sampled_images(const texture_cache *cache, uint32_t max_size, bake_error *error);
void free_texture_cache(texture_cache *cache);
