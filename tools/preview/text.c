#include "preview/text.h"

#include "cli/messages.h"

#include <stb_easy_font.h>
#include <stdlib.h>
#include <string.h>

constexpr int MARGIN = 3;
constexpr int BYTES_PER_CHARACTER = 1024; /* stb_easy_font needs 270 on average. */

/* Replaces the characters that the font lacks. */
static char *make_printable(const char *text) {
    char *copy = cli_allocate(strlen(text) + 1, 1);
    for (size_t i = 0; text[i]; i++)
        copy[i] = (char)((text[i] >= ' ' && text[i] <= '~') || text[i] == '\n' ? text[i] : '?');
    return copy;
}

static bake_bitmap measure_text(uint32_t scale, char *text) {
    return (bake_bitmap){scale * (uint32_t)(stb_easy_font_width(text) + 2 * MARGIN),
                         scale * (uint32_t)(stb_easy_font_height(text) + MARGIN), nullptr};
}

static void fill_rectangle(const bake_bitmap *image, size_t left, size_t top, size_t right, size_t bottom,
                           bool is_glyph) {
    for (size_t y = top; y < bottom && y < image->height; y++)
        for (size_t x = left; x < right && x < image->width; x++) {
            uint8_t *texel = image->texels + 4 * (y * image->width + x);
            for (int c = 0; c < 3; c++) texel[c] = is_glyph ? 240 : texel[c] / 3;
            texel[3] |= is_glyph ? 255 : 176;
        }
}

void draw_text(const bake_bitmap *image, uint32_t left, uint32_t top, uint32_t scale, const char *text) {
    char *ascii = make_printable(text);
    const bake_bitmap background = measure_text(scale, ascii);
    fill_rectangle(image, left, top, left + background.width, top + background.height, false);
    float (*quads)[4][4] = cli_allocate(strlen(text), BYTES_PER_CHARACTER);
    const int count =
        stb_easy_font_print(MARGIN, MARGIN, ascii, nullptr, quads, (int)strlen(text) * BYTES_PER_CHARACTER);
    for (int i = 0; i < count; i++)
        fill_rectangle(image, left + scale * (size_t)quads[i][0][0], top + scale * (size_t)quads[i][0][1],
                       left + scale * (size_t)quads[i][2][0], top + scale * (size_t)quads[i][2][1], true);
    free(quads);
    free(ascii);
}

bake_bitmap create_text_bitmap(uint32_t scale, const char *text) {
    char *ascii = make_printable(text);
    bake_bitmap image = measure_text(scale, ascii);
    free(ascii);
    image.texels = cli_allocate((size_t)image.width * image.height, 4);
    draw_text(&image, 0, 0, scale, text);
    return image;
}
