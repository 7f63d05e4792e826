/* Transcodes KTX2 textures in Basis Universal's ETC1S and UASTC formats with libktx, where the build finds it. */
#include "core/status.h"
#include "image/image_decoder.h"

#include <ktx.h>
#include <pthread.h>
#include <string.h>

static bake_status convert_ktx_error(KTX_error_code code, bake_error *error) {
    if (code == KTX_SUCCESS) return BAKE_OK;
    if (code == KTX_OUT_OF_MEMORY) return set_memory_error(error);
    return set_error(error, BAKE_ERROR_DATA, "cannot read the KTX2 image: %s", ktxErrorString(code));
}

static void close_basis(void *handle) {
    ktxTexture_Destroy(ktxTexture(handle));
}

static bake_status open_basis(const char *, bake_bytes bytes, uint32_t, void **out, image_info *info,
                              bake_error *error) {
    ktxTexture2 *texture;
    TRY(convert_ktx_error(ktxTexture2_CreateFromMemory(bytes.data, bytes.size, KTX_TEXTURE_CREATE_NO_FLAGS, &texture),
                          error));
    if (!ktxTexture2_NeedsTranscoding(texture)) {
        set_error(error, BAKE_ERROR_DATA, "the KTX2 image has vkFormat %u; a texture must be ETC1S or UASTC",
                  texture->vkFormat);
        close_basis(texture);
        return BAKE_ERROR_DATA;
    }
    *info = (image_info){
        .width = texture->baseWidth, .height = texture->baseHeight, .color_count = 3, .type = SAMPLE_OTHER_INTEGER};
    *out = texture;
    return BAKE_OK;
}

/* libktx initializes global tables in its first transcode without a lock, so calls are serial until one succeeds. */
static KTX_error_code transcode_to_rgba8(ktxTexture2 *texture) {
    static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
    static bool is_initialized;
    pthread_mutex_lock(&mutex);
    const bool is_serial = !is_initialized;
    if (!is_serial) pthread_mutex_unlock(&mutex);
    const KTX_error_code code = ktxTexture2_TranscodeBasis(texture, KTX_TTF_RGBA32, 0);
    if (is_serial) {
        is_initialized = code == KTX_SUCCESS;
        pthread_mutex_unlock(&mutex);
    }
    return code;
}

static bake_status read_basis_rgba8(void *handle, uint8_t *pixels, bake_error *error) {
    ktxTexture2 *texture = handle;
    ktx_size_t offset;
    TRY(convert_ktx_error(transcode_to_rgba8(texture), error));
    TRY(convert_ktx_error(ktxTexture_GetImageOffset(ktxTexture(texture), 0, 0, 0, &offset), error));
    const size_t size = (size_t)4 * texture->baseWidth * texture->baseHeight;
    if (offset + size > texture->dataSize) return convert_ktx_error(KTX_FILE_DATA_ERROR, error);
    memcpy(pixels, texture->pData + offset, size);
    return BAKE_OK;
}

BAKE_API const image_decoder module_decoder = {open_basis, nullptr, read_basis_rgba8, close_basis};
