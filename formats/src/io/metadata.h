/* The JSON object that every baked file carries. */
#pragma once
#include <bake/base.h>

#include <cjson/cJSON.h>

/* A file has the version in which its kind last changed, so that older releases keep reading the other kinds. */
constexpr int FIRST_FORMAT_VERSION = 1;
constexpr int MESH_FORMAT_VERSION = 2;
constexpr int NESTED_PROBES_FORMAT_VERSION = 2;
constexpr int LATEST_FORMAT_VERSION = 2;

/* Holds the kind, version, generator, the conventions common to all products, and a copy of `settings`. */
cJSON *create_metadata(const char *kind, const cJSON *settings);
cJSON *get_conventions(const cJSON *metadata);

/* Rejects metadata that bake did not write, and that of a newer format version. */
bake_status validate_metadata(const cJSON *metadata, bake_error *error);
