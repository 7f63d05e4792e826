#include "scene/texture_cache.h"

#include "core/parallel.h"
#include "core/status.h"
#include "image/image_read.h"
#include "scene/bitmap.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

uint32_t select_texture_image(const gltf_document *document, const cJSON *texture) {
    const cJSON *basis = gltf_get_extension(texture, "KHR_texture_basisu");
    const cJSON *const candidates[] = {gltf_get_extension(texture, "EXT_texture_webp"),
                                       gltf_get_extension(texture, "EXT_texture_avif"),
                                       has_basis_decoder() ? basis : nullptr, texture, basis};
    uint32_t image = GLTF_NONE;
    for (size_t i = 0; i < sizeof candidates / sizeof *candidates && image == GLTF_NONE; i++)
        image = gltf_get_index(document, GLTF_IMAGES, json_get(candidates[i], "source"));
    return image;
}

/* An image that is missing or corrupt is left out, unless it is required. Any other failure is an error. */
static bake_status report_failure(const texture_cache *cache, uint32_t index, bake_status status,
                                  const bake_error *reason, bake_error *error) {
    const cJSON *image = cache->document->items[GLTF_IMAGES][index];
    const char *uri = json_get_string(image, "uri");
    char name[256];
    if (*uri && strncmp(uri, "data:", 5) != 0)
        snprintf(name, sizeof name, "%s", uri);
    else
        snprintf(name, sizeof name, "images[%u]", index);
    cache->images[index].has_failed = true;
    if (status != BAKE_ERROR_DATA) return set_error(error, status, "texture %s: %s", name, reason->message);
    if (cache->images[index].is_sampled && cache->options->requires_textures)
        return set_error(error, status, "texture %s: %s; restore it, or bake without it using %s", name,
                         reason->message, cache->options->texture_override_label);
    report_warning(cache->document->context, "%s: texture %s is left out: %s", cache->document->path, name,
                   reason->message);
    return BAKE_OK;
}

bake_status load_image_file(const texture_cache *cache, uint32_t index, bake_error *error) {
    cached_image *image = &cache->images[index];
    if (image->is_loaded) return BAKE_OK;
    const cJSON *json = cache->document->items[GLTF_IMAGES][index];
    const char *uri = json_get_string(json, "uri");
    char path[PATH_MAX] = "";
    bake_error reason;
    image->is_loaded = true;
    image->owns_file = *uri != '\0';
    const bake_status status = *uri ? read_document_uri(cache->document, uri, path, &image->file, &reason)
                                    : load_view(cache->document, json_get(json, "bufferView"), &image->file, &reason);
    if (status != BAKE_OK) return report_failure(cache, index, status, &reason, error);
    image->path = strdup(*path ? path : cache->document->is_converted ? json_get_string(json, "name") : "embedded");
    return image->path ? BAKE_OK : set_memory_error(error);
}

typedef struct decode_job {
    const texture_cache *cache;
    uint32_t max_size;
} decode_job;

static bake_status decode_image(void *user, size_t index, uint32_t, bake_error *error) {
    const decode_job *job = user;
    cached_image *image = &job->cache->images[index];
    bake_bitmap *bitmap = &job->cache->bitmaps[index];
    if (!image->is_sampled || image->is_decoded || image->has_failed) return BAKE_OK;
    image->is_decoded = true;
    bake_error reason;
    const bake_status status =
        read_bitmap(image->path, image->file, &(io_context){.run = &(bake_run){.thread_count = 1}}, bitmap, &reason);
    if (status == BAKE_ERROR_DATA) {
        image->failure = malloc(sizeof reason);
        if (image->failure) *image->failure = reason;
        return image->failure ? BAKE_OK : set_memory_error(error);
    }
    if (status != BAKE_OK) return report_failure(job->cache, (uint32_t)index, status, &reason, error);
    image->is_opaque = is_bitmap_opaque(bitmap);
    const bool keeps_size =
        job->max_size == 0 || image->needs_full_size || (image->needs_full_size_alpha && !image->is_opaque);
    return keeps_size ? BAKE_OK : reduce_bitmap(bitmap, job->max_size, error);
}

bake_status decode_sampled_images(const texture_cache *cache, uint32_t max_size, bake_error *error) {
    const uint32_t count = cache->document->counts[GLTF_IMAGES];
    for (uint32_t i = 0; i < count; i++)
        if (cache->images[i].is_sampled) TRY(load_image_file(cache, i, error));
    TRY(parallel_for(cache->document->context->run, nullptr, count, decode_image, &(decode_job){cache, max_size},
                     error));
    for (uint32_t i = 0; i < count; i++)
        if (cache->images[i].failure && !cache->images[i].has_failed)
            TRY(report_failure(cache, i, BAKE_ERROR_DATA, cache->images[i].failure, error));
    return BAKE_OK;
}

void free_texture_cache(texture_cache *cache) {
    for (uint32_t i = 0; cache->images && i < cache->document->counts[GLTF_IMAGES]; i++) {
        if (cache->images[i].owns_file) free(cache->images[i].file.data);
        free(cache->images[i].path);
        free(cache->images[i].failure);
    }
    free(cache->images);
}
