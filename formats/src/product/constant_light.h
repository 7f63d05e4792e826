/* The constant light of PRT and wavelet files: see bake_prt.constant_light. It is nullptr in a bake without lights. */
#pragma once
#include "mesh/mesh_writer.h"
#include "product/shard_stream.h"

void write_constant_light(mesh_writer *writer, const bake_vec3 *constant_light);

/* The caller frees `*out` even on failure. */
bake_status read_constant_light(gltf_document *document, const bake_surface *surface, const baked_primitive *primitives,
                                bake_vec3 **out, bake_error *error);

void serialize_constant_light(shard_stream *stream, const bake_surface *surface, bake_vec3 **constant_light);
