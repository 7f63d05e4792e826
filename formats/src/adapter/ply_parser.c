#include "adapter/ply_parser.h"

#include "core/status.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

static ply_type parse_type(const char *name) {
    static const char *const names[PLY_NO_TYPE][2] = {{"char", "int8"},     {"uchar", "uint8"},   {"short", "int16"},
                                                      {"ushort", "uint16"}, {"int", "int32"},     {"uint", "uint32"},
                                                      {"float", "float32"}, {"double", "float64"}};
    ply_type type = 0;
    while (type < PLY_NO_TYPE && strcmp(name, names[type][0]) != 0 && strcmp(name, names[type][1]) != 0) type++;
    return type;
}

static bake_status set_header_error(const ply_parser *parser, const char *keyword, bake_error *error) {
    if (parser->reader.is_unterminated) return set_error(error, BAKE_ERROR_DATA, "the file is truncated");
    return set_error(error, BAKE_ERROR_DATA, "line %zu of its PLY header has an invalid %s", parser->reader.line_number,
                     keyword);
}

static bake_status parse_property(ply_parser *parser, char *arguments, bake_error *error) {
    const char *type = read_token(&arguments);
    const bool is_list = strcmp(type, "list") == 0;
    ply_property property = {.length_type = is_list ? parse_type(read_token(&arguments)) : PLY_NO_TYPE};
    property.type = parse_type(is_list ? read_token(&arguments) : type);
    property.name = read_token(&arguments);
    if (parser->elements.count == 0 || property.type == PLY_NO_TYPE || (is_list && property.length_type == PLY_NO_TYPE))
        return set_header_error(parser, "property", error);
    ((ply_element *)parser->elements.items)[parser->elements.count - 1].property_count++;
    return append_item(&parser->properties, &property, sizeof property) ? BAKE_OK : set_memory_error(error);
}

static bake_status parse_header_line(ply_parser *parser, const char *keyword, char *arguments, bake_error *error) {
    if (strcmp(keyword, "property") == 0) return parse_property(parser, arguments, error);
    const char *name = read_token(&arguments);
    if (strcmp(keyword, "format") == 0) {
        parser->format = strcmp(name, "binary_little_endian") == 0 ? PLY_LITTLE_ENDIAN
                         : strcmp(name, "binary_big_endian") == 0  ? PLY_BIG_ENDIAN
                                                                   : PLY_ASCII;
        return parser->format != PLY_ASCII || strcmp(name, "ascii") == 0 ? BAKE_OK
                                                                         : set_header_error(parser, keyword, error);
    }
    if (strcmp(keyword, "element") == 0) {
        double count;
        if (!read_number(&arguments, &count) || !(count >= 0 && count < UINT32_MAX))
            return set_header_error(parser, keyword, error);
        const ply_element element = {name, (size_t)count, parser->properties.count, 0};
        return append_item(&parser->elements, &element, sizeof element) ? BAKE_OK : set_memory_error(error);
    }
    const bool is_texture = strcmp(keyword, "comment") == 0 && strcasecmp(name, "TextureFile") == 0;
    return !is_texture || append_item(&parser->texture_paths, &arguments, sizeof(char *)) ? BAKE_OK
                                                                                          : set_memory_error(error);
}

/* Unknown lines are skipped, so a stray character such as a no-break space would silently hide an element. */
static bool has_stray_character(const char *line) {
    if (strncmp(line, "comment", 7) == 0 || (!strstr(line, "element") && !strstr(line, "property"))) return false;
    while (*line == '\t' || (*line >= ' ' && *line <= '~')) line++;
    return *line != '\0';
}

bake_status open_ply(bake_bytes bytes, ply_parser *out, bake_error *error) {
    *out = (ply_parser){};
    TRY(open_line_reader(bytes, &out->reader, error));
    if (strncasecmp(out->reader.next, "ply", 3) != 0)
        return set_error(error, BAKE_ERROR_DATA, "it does not start with 'ply'");
    /* If lines end in a lone CR, a line feed after the header is the first byte of the body. */
    const bool has_cr_endings = out->reader.next[3] == '\r' && out->reader.next[4] != '\n';
    for (char *line; (line = read_line(&out->reader));) {
        if (has_stray_character(line)) return set_header_error(out, "character", error);
        const char *keyword = read_token(&line);
        if (strcmp(keyword, "end_header") == 0) {
            if (has_cr_endings && out->reader.next[-1] == '\n') out->reader.next--;
            return BAKE_OK;
        }
        TRY(parse_header_line(out, keyword, line, error));
    }
    return set_error(error, BAKE_ERROR_DATA, "its PLY header has no end_header");
}

void close_ply(ply_parser *parser) {
    free(parser->elements.items);
    free(parser->properties.items);
    free(parser->texture_paths.items);
}

void start_ply_row(ply_parser *parser) {
    if (parser->format != PLY_ASCII) return;
    do parser->row = read_line(&parser->reader);
    while (parser->row && !*parser->row);
}

bake_status read_ply_value(ply_parser *parser, ply_type type, double *out, bake_error *error) {
    static const size_t sizes[] = {1, 1, 2, 2, 4, 4, 4, 8};
    line_reader *reader = &parser->reader;
    const size_t size = sizes[type];
    *out = 0;
    if (parser->format == PLY_ASCII) {
        if (parser->row && read_number(&parser->row, out)) return BAKE_OK;
        if (reader->next < reader->end)
            return set_error(error, BAKE_ERROR_DATA, "line %zu: expected a number", reader->line_number);
    }
    if ((size_t)(reader->end - reader->next) < size) return set_error(error, BAKE_ERROR_DATA, "the file is truncated");
    union {
        uint64_t bits;
        float single;
        double value;
    } word = {};
    for (size_t i = 0; i < size; i++)
        word.bits = word.bits << 8 | (uint8_t)reader->next[parser->format == PLY_BIG_ENDIAN ? i : size - 1 - i];
    reader->next += size;
    *out = type == PLY_FLOAT32   ? word.single
           : type == PLY_FLOAT64 ? word.value
           : type == PLY_INT8    ? (int8_t)word.bits
           : type == PLY_INT16   ? (int16_t)word.bits
           : type == PLY_INT32   ? (double)(int32_t)word.bits
                                 : (double)word.bits;
    return BAKE_OK;
}
