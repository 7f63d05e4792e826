/* Unity's VF volumes. */
#pragma once
#include "container/container.h"
#include "io/file.h"

#include <stdio.h>

extern const container container_vf;

#define VF_SIDECAR_SUFFIX ".json"

/* The sidecar holds the metadata. `path` is that of the .vf file, whose texels `content` already has. */
bake_status write_vf_sidecar(FILE *file, const texture_file *content, bake_error *error);
bake_status read_vf_sidecar(const char *path, const io_context *context, texture_file *content, bake_error *error);
