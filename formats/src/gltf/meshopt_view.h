/* EXT_meshopt_compression and KHR_meshopt_compression. */
#pragma once
#include <bake/base.h>

#include <cjson/cJSON.h>

/* `extension` is the buffer view's extension object. The caller frees out->data. */
bake_status decode_meshopt_view(const cJSON *extension, bake_bytes encoded, bake_bytes *out, bake_error *error);
