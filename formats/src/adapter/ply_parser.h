/* The syntax of PLY files: the header, and values in text or binary form. */
#pragma once
#include "core/memory.h"
#include "io/text_parser.h"

typedef enum ply_format { PLY_ASCII, PLY_LITTLE_ENDIAN, PLY_BIG_ENDIAN } ply_format;
typedef enum ply_type {
    PLY_INT8,
    PLY_UINT8,
    PLY_INT16,
    PLY_UINT16,
    PLY_INT32,
    PLY_UINT32,
    PLY_FLOAT32,
    PLY_FLOAT64,
    PLY_NO_TYPE
} ply_type;

typedef struct ply_property {
    const char *name;
    ply_type type, length_type; /* `length_type` is PLY_NO_TYPE unless it is a list. */
} ply_property;

typedef struct ply_element {
    const char *name;
    size_t row_count, first_property, property_count;
} ply_element;

/* Its strings point into the file. */
typedef struct ply_parser {
    ply_format format;
    dynamic_array elements, properties; /* Of ply_element and ply_property. */
    dynamic_array texture_paths;        /* Of strings, from MeshLab's TextureFile comments. */
    line_reader reader;                 /* Also the position in a binary body. */
    char *row;                          /* The rest of a text row. */
} ply_parser;

/* Parses the header of `bytes`, which it modifies. Call close_ply even on failure. */
bake_status open_ply(bake_bytes bytes, ply_parser *out, bake_error *error);
void close_ply(ply_parser *parser);

void start_ply_row(ply_parser *parser);
bake_status read_ply_value(ply_parser *parser, ply_type type, double *out, bake_error *error);
