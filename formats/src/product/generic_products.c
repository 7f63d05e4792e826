/* The products that consist only of metadata and, except for shards, a texture. */
#include "io/bytes.h"
#include "product/product.h"

static bake_status check_rgb_image(const product_source *, product *out, bake_error *error) {
    return out->texture.channel_count == 3 ? BAKE_OK : set_corrupt_error(error, "it is not an RGB image");
}

/* One level of a cube, or one face of it, as a 2D image. */
const product_type cube_image_product = {.name = "sky-image", .storage = STORED_AS_TEXTURE, .read = check_rgb_image};
const product_type render_product = {.name = "render", .storage = STORED_AS_TEXTURE, .read = check_rgb_image};

/* A probe manifest's texture, or a volume in an engine's layout. */
const product_type probe_texture_product = {.name = "probe-texture", .storage = STORED_AS_TEXTURE};
const product_type shard_product = {.name = "shard", .storage = STORED_AS_SHARD};
