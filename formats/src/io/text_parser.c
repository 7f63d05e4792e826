#include "io/text_parser.h"

#include "core/status.h"
#include "io/bytes.h"

#include <stdlib.h>
#include <string.h>

bake_status open_line_reader(bake_bytes text, line_reader *out, bake_error *error) {
    text = skip_bom(text);
    *out = (line_reader){.next = (char *)text.data, .end = (char *)text.data + text.size};
    if (!starts_with(text, "\xff\xfe") && !starts_with(text, "\xfe\xff")) return BAKE_OK;
    return set_error(error, BAKE_ERROR_DATA, "it is saved as UTF-16; save it as UTF-8");
}

static char *trim_end(const char *start, char *end) {
    while (end > start && (end[-1] == ' ' || end[-1] == '\t')) end--;
    return end;
}

char *read_line(line_reader *reader) {
    if (reader->next >= reader->end) return nullptr;
    char *line = skip_blanks(reader->next);
    for (char *start = line;; start = reader->next) {
        char *end = start + strcspn(start, "\r\n");
        reader->line_number++;
        reader->is_unterminated = end == reader->end;
        reader->next = end + (reader->is_unterminated ? 0 : end[0] == '\r' && end[1] == '\n' ? 2 : 1);
        end = trim_end(start, end);
        if (!reader->joins_lines || end == start || end[-1] != '\\' || line[0] == '#' || reader->is_unterminated) {
            *trim_end(line, end) = '\0';
            return line;
        }
        memset(end - 1, ' ', (size_t)(reader->next - end) + 1);
    }
}

char *read_token(char **cursor) {
    char *token = skip_blanks(*cursor), *end = token;
    while (*end && *end != ' ' && *end != '\t') end++;
    *cursor = skip_blanks(end);
    *end = '\0';
    return token;
}

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

/* strtod accepts only one decimal separator, and takes most of the time that a large OBJ needs. */
static char *parse_decimal(char *text, double *out) {
    static const double powers[] = {1e0, 1e1, 1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                    1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15};
    char *end = text + (*text == '-' || *text == '+');
    uint64_t mantissa = 0;
    double exponent = 0;
    bool has_digits = false;
    for (bool is_fraction = false; is_digit(*end) || (!is_fraction && (*end == '.' || *end == ',')); end++) {
        if (!is_digit(*end)) {
            is_fraction = true;
            continue;
        }
        const bool fits = mantissa < UINT64_MAX / 10 - 9;
        if (fits) mantissa = mantissa * 10 + (uint64_t)(*end - '0');
        exponent += !fits - is_fraction;
        has_digits = true;
    }
    if (!has_digits) {
        *out = strtod(text, &end); /* nan or inf */
        return end;
    }
    if ((*end == 'e' || *end == 'E') && is_digit(end[1 + (end[1] == '-' || end[1] == '+')]))
        exponent += (double)strtol(end + 1, &end, 10);
    const double magnitude = exponent <= 0 && exponent >= -15 ? (double)mantissa / powers[(int)-exponent]
                             : mantissa                       ? (double)mantissa * pow(10, exponent)
                                                              : 0;
    *out = *text == '-' ? -magnitude : magnitude;
    return end;
}

bool read_number(char **cursor, double *out) {
    char *start = skip_blanks(*cursor);
    double value;
    char *end = parse_decimal(start, &value);
    if (end == start || (*end && *end != ' ' && *end != '\t' && *end != '#')) return false;
    *cursor = skip_blanks(end);
    *out = value;
    return true;
}

size_t read_numbers(char **cursor, size_t max_count, double *values) {
    size_t count = 0;
    while (count < max_count && read_number(cursor, &values[count])) count++;
    return count;
}

bool remove_comment(char *text) {
    for (char *mark = strchr(text, '#'); mark; mark = strchr(mark + 1, '#')) {
        if (trim_end(text, mark) == mark) continue;
        *trim_end(text, mark) = '\0';
        return true;
    }
    return false;
}
