/* The interface of image decoders. Different images may be used concurrently. */
#pragma once
#include <bake/base.h>

constexpr uint32_t IMAGE_MAX_SIDE = 32768U;
constexpr uint32_t IMAGE_MAX_PIXELS = 536870912U;

typedef enum sample_type { SAMPLE_FLOAT, SAMPLE_HALF, SAMPLE_UINT16, SAMPLE_OTHER_INTEGER } sample_type;

/* OpenEXR's `envmap` attribute. */
typedef enum exr_envmap { ENVMAP_NONE, ENVMAP_LATLONG, ENVMAP_CUBE } exr_envmap;

/* Zero-initialized, this is Rec. 709 RGB, with the sRGB transfer function for integer samples. */
typedef struct color_space {
    bool has_chromaticities;
    float chromaticities[4][2]; /* CIE xy of red, green, blue and white. */
    bool is_luminance_chroma;   /* The channels are OpenEXR's RY, Y and BY. */
    float gamma;                /* If not 0, an integer sample is linear^gamma. */
} color_space;

typedef struct image_info {
    uint32_t width, height;
    uint32_t color_count; /* 1 for gray, or 3. */
    sample_type type;
    bool has_alpha, is_premultiplied; /* Of float samples. */
    color_space colors;
    exr_envmap envmap;
    const char *metadata; /* nullptr if there is none; valid while the image is open. */
} image_info;

/* `pixels` is zeroed, and each image is read once. */
typedef struct image_decoder {
    /* Opens `bytes`, which must outlive the image, or the file `path` if bytes.data is nullptr. */
    bake_status (*open)(const char *path, bake_bytes bytes, uint32_t thread_count, void **image, image_info *info,
                        bake_error *error);
    /* Writes color_count values to the start of each pixel of `stride` floats. A stride of 4 requires has_alpha, and
     * receives alpha last. nullptr if the decoder produces only 8 bits per channel. */
    bake_status (*read_floats)(void *image, size_t stride, float *pixels, bake_error *error);
    /* Writes integer samples as RGBA with straight alpha. nullptr if the decoder produces only floats. */
    bake_status (*read_rgba8)(void *image, uint8_t *pixels, bake_error *error);
    void (*close)(void *image);
} image_decoder;

/* The image_decoder that a decoder module exports. */
#define DECODER_MODULE_SYMBOL "module_decoder"
