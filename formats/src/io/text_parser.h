/* Splits text into lines, tokens and numbers, in place. The text must be followed by a NUL byte. */
#pragma once
#include <bake/base.h>

typedef struct line_reader {
    char *next, *end;
    size_t line_number;   /* Of the last line that was read, from 1. */
    bool joins_lines;     /* The caller sets it for a final backslash to continue a line that is not a # comment. */
    bool is_unterminated; /* That line reached the end of the text without a line ending. */
} line_reader;

/* Skips a UTF-8 byte order mark, and rejects UTF-16. */
bake_status open_line_reader(bake_bytes text, line_reader *out, bake_error *error);

/* Returns the next line without the white space around it, or nullptr at the end. Lines end in LF, CRLF or CR, and a
 * final backslash continues one that is not a # comment. */
char *read_line(line_reader *reader);

static inline char *skip_blanks(char *text) {
    while (*text == ' ' || *text == '\t') text++;
    return text;
}

/* Returns the next token, which is "" at the end of the line, and advances `*cursor` to the one after it. */
char *read_token(char **cursor);

/* If the next token is a number, with a decimal point or comma, advances `*cursor` past it and returns true. */
bool read_number(char **cursor, double *out);

/* Reads up to `max_count` numbers, and returns how many there were. */
size_t read_numbers(char **cursor, size_t max_count, double *values);

/* Cuts off a comment that starts with white space and #. Returns whether there was one. */
bool remove_comment(char *text);
