/* Helpers for generated C and GLSL. */
#pragma once
#include <bake/base.h>

#include <cjson/cJSON.h>
#include <stdio.h>

constexpr int IDENTIFIER_SIZE = 96;

/* "bake_", then the file's name without its extension, with one underscore for each run of other characters. */
void make_identifier(const char *path, char identifier[IDENTIFIER_SIZE]);

/* Writes the metadata as a single-line comment. JSON escapes line breaks and ends in a brace, so no string in it can
 * become code. */
bake_status write_metadata_comment(FILE *file, const cJSON *metadata, bake_error *error);

bake_bytes locate_metadata_comment(bake_bytes source);
