/* Every baked file's metadata holds a CRC-32 of the file, computed with its eight digits replaced by dashes. In JSON
 * files white space is ignored, so line endings may change. `metadata` is the metadata's text within `file`, or has
 * nullptr data if the file has no checksum. */
#pragma once
#include <bake/base.h>

#define CHECKSUM_KEY "checksum"
#define CHECKSUM_BLANK "--------"

/* Replaces the dashes with the checksum. */
void write_checksum(bake_bytes file, bake_bytes metadata);

/* Accepts dashes. Leaves dashes in `file`. */
bake_status verify_checksum(bake_bytes file, bake_bytes metadata, bake_error *error);
