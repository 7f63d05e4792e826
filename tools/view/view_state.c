#include "view/view_state.h"

#include <bake/sh.h>

#include "cli/messages.h"
#include "cli/parser.h"
#include "options/camera_options.h"
#include "product/product.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

view_state state = {.width = 1280,
                    .height = 720,
                    .exposure = NAN,
                    .level = UINT32_MAX,
                    .sheet_index = 1,
                    .term_count = 200,
                    .slice_position = 0.5F,
                    .sun_angular_diameter = 6,
                    .dynamic_object_time = -1,
                    .roughness = -1,
                    .metalness = -1,
                    .sphere_color = {0.95F, 0.64F, 0.37F},
                    .shadow_filter = SHADOW_PCSS,
                    .split_position = 0.5F};

const char *const view_mode_names[] = {"sheet",  "sky",   "sh",      "spheres", "sdf",  "prt",
                                       "glossy", "unlit", "wavelet", "scene",   nullptr};
static const char *const face_names[] = {"all", "+x", "-x", "+y", "-y", "+z", "-z", nullptr};
static const char *const slice_names[] = {"none", "x", "y", "z", nullptr};
static const char *const shadow_names[] = {"none", "hard", "pcf", "pcss", "vssm", "sdf", nullptr};
static const char *const comparison_names[] = {"off", "split", "error", nullptr};
static const char *const overlay_names[] = {"none", "state", "help", nullptr};

const cli_option view_options[] = {
    {"width", CLI_COUNT, &state.width, "N", "the image width in pixels", .low = 1, .high = 16384},
    {"height", CLI_COUNT, &state.height, "N", "the image height in pixels", .low = 1, .high = 16384},
    {"show", CLI_CHOICE, &state.mode, "WHAT", "the view mode", .choices = view_mode_names,
     .default_text = "chosen from the files"},
    {"overlay", CLI_CHOICE, &state.overlay, "WHAT", "the text overlay", .choices = overlay_names,
     .default_text = "state in a window, else none"},
    {"light", CLI_NUMBERS, state.light_rotation, "TURN,TILT", "rotate the environment and the sun, in degrees", -360,
     360, .length = 2},
    {"spin", CLI_FLAG, &state.is_light_spinning, .help = "rotate the light continuously"},
    {"exposure", CLI_NUMBERS, &state.exposure, "STOPS", "brightness", -100, 100, .default_text = "automatic"},
    {"no-tone-map", CLI_FLAG, &state.no_tone_map, .help = "clamp instead of tone mapping"},
    {"sky-blur", CLI_NUMBERS, &state.background_roughness, "R", "the background's roughness", .high = 1},
    {"level", CLI_COUNT, &state.level, "N", "one mip level of the cube", 0, 13, .default_text = "all"},
    {"face", CLI_CHOICE, &state.face, "FACE", "one face on a cube's sheet", .choices = face_names},
    {"file", CLI_COUNT, &state.sheet_index, "N", "which baked file's sheet", .low = 1, .high = PRODUCT_KIND_COUNT},
    {"bands", CLI_COUNT, &state.band_count, "N", "SH bands of the light", 1, BAKE_SH_MAX_BANDS, .default_text = "all"},
    {"no-window", CLI_FLAG, &state.no_window, .help = "light PRT with unwindowed SH, which can ring"},
    {"terms", CLI_COUNT, &state.term_count, "N", "wavelet terms of the light", .low = 1, .high = 1 << 17},
    {"furnace", CLI_FLAG, &state.is_furnace, .help = "white surfaces in a white environment"},
    {"no-kulla-conty", CLI_FLAG, &state.no_kulla_conty, .help = "leave out multiple scattering"},
    {"color", CLI_NUMBERS, &state.sphere_color, "R,G,B", "the spheres' base color", .high = 1, .length = 3},
    {"roughness", CLI_NUMBERS, &state.roughness, "R", "of glossy PRT", 0, 1, .default_text = "the materials'"},
    {"metalness", CLI_NUMBERS, &state.metalness, "M", "of glossy PRT", 0, 1, .default_text = "the materials'"},
    {"slice", CLI_CHOICE, &state.slice_axis, "AXIS", "slice a distance volume", .choices = slice_names},
    {"slice-at", CLI_NUMBERS, &state.slice_position, "T", "the slice's position, from 0 to 1", .high = 1},
    {"shadows", CLI_CHOICE, &state.shadow_filter, "HOW", "the sun's shadow filter", .choices = shadow_names},
    {"light-size", CLI_NUMBERS, &state.sun_angular_diameter, "DEGREES", "the sun's angular diameter, for soft shadows",
     .low = 0.5, .high = 60},
    {"probes", CLI_FLAG, &state.shows_probes, .help = "draw the probes; invalid ones are magenta"},
    {"mover", CLI_NUMBERS, &state.dynamic_object_time, "SECONDS", "a dynamic object lit by the probes", 0, 1e6,
     .default_text = "none"},
    {"compare", CLI_CHOICE, &state.comparison, "HOW", "compare with bake-render's image", .choices = comparison_names,
     .default_text = "split, if one is given"},
    {"split-at", CLI_NUMBERS, &state.split_position, "T", "where the reference starts, from 0 to 1", .high = 1},
    {}};

typedef struct key_binding {
    const char *keys; /* One character that increments the option, or two that decrement and increment it. */
    const char *option;
    float step, factor; /* Additive, or multiplicative if `factor` is positive. */
} key_binding;

static const key_binding bindings[] = {{"\t", "show", .step = 1},
                                       {"h", "overlay", .step = 1},
                                       {" ", "spin", .step = 1},
                                       {"-+", "exposure", .step = 0.5F},
                                       {"t", "no-tone-map", .step = 1},
                                       {"[]", "sky-blur", .step = 0.1F},
                                       {"vV", "level", .step = 1},
                                       {"x", "face", .step = 1},
                                       {"iI", "file", .step = 1},
                                       {"bB", "bands", .step = 1},
                                       {"g", "no-window", .step = 1},
                                       {"nN", "terms", .factor = 2},
                                       {"f", "furnace", .step = 1},
                                       {"k", "no-kulla-conty", .step = 1},
                                       {"rR", "roughness", .step = 0.1F},
                                       {"uU", "metalness", .step = 0.25F},
                                       {"z", "slice", .step = 1},
                                       {",.", "slice-at", .step = 0.02F},
                                       {"o", "shadows", .step = 1},
                                       {"lL", "light-size", .factor = 1.25F},
                                       {"p", "probes", .step = 1},
                                       {"m", "mover", .step = 0},
                                       {"c", "compare", .step = 1},
                                       {"<>", "split-at", .step = 0.05F},
                                       {}};

/* Stepping below option->low unsets the option, if it has an unset state. */
static void step_numeric_option(const key_binding *binding, const cli_option *option, float sign) {
    const bool is_count = option->type == CLI_COUNT;
    const double old_value = is_count ? (double)*(uint32_t *)option->value : *(float *)option->value;
    const bool is_unset = old_value < option->low || old_value > option->high;
    double value = binding->factor > 0 ? old_value * powf(binding->factor, sign)
                                       : rint((old_value + binding->step * sign) * 1000) / 1000;
    const bool can_unset = option->default_text && option->low >= 0;
    if (is_unset) value = option->low;
    if (can_unset && !is_unset && (value < option->low || value == old_value))
        value = is_count ? UINT32_MAX : -1.0;
    else
        value = fmin(fmax(value, option->low), option->high);
    if (is_count)
        *(uint32_t *)option->value = (uint32_t)value;
    else
        *(float *)option->value = (float)value;
}

bool handle_option_key(unsigned character) {
    const key_binding *binding = bindings;
    while (binding->keys && !(character > 0 && character < 128 && strchr(binding->keys, (int)character))) binding++;
    if (!binding->keys) return false;
    const cli_option *option = cli_find_option(binding->option);
    uint32_t *choice = option->value;
    if (option->type == CLI_FLAG)
        *(bool *)option->value ^= true;
    else if (option->type == CLI_CHOICE)
        *choice = option->choices[*choice + 1] ? *choice + 1 : 0;
    else
        step_numeric_option(binding, option, binding->keys[1] && binding->keys[0] == (char)character ? -1 : 1);
    return true;
}

/* Returns the concatenation, and frees `text`, which may be nullptr. */
static char *append_text(char *text, const char *separator, const char *suffix) {
    char *joined = cli_format("%s%s%s", text ? text : "", text ? separator : "", suffix);
    free(text);
    return joined;
}

char *format_key_help(void) {
    char *text =
        cli_format("drag, wheel: orbit and zoom\nw a s d q e: fly\nright drag, arrows: rotate the light\nEnter: "
                   "print the view as flags\nHome: reset the camera");
    for (const key_binding *binding = bindings; binding->keys; binding++) {
        char key_label[4] = {binding->keys[0], binding->keys[1] ? ' ' : '\0', binding->keys[1], '\0'};
        char *line = cli_format("%s: %s (--%s)",
                                *key_label == '\t'  ? "Tab"
                                : *key_label == ' ' ? "Space"
                                                    : key_label,
                                cli_find_option(binding->option)->help, binding->option);
        text = append_text(text, "\n", line);
        free(line);
    }
    return text;
}

static char *format_flags(const cli_option *table, const char *omitted_flags) {
    char *text = nullptr;
    for (const cli_option *option = table; option->name; option++) {
        char *flag = cli_format_option(option), *delimited_flag = flag ? cli_format(" %s ", flag) : nullptr;
        if (flag && (option->default_text || !strstr(omitted_flags, delimited_flag)))
            text = append_text(text, " ", flag);
        free(flag);
        free(delimited_flag);
    }
    return text;
}

static char *default_flags;

void record_default_view_flags(void) {
    char *flags = format_flags(view_options, "");
    default_flags = cli_format(" %s ", flags);
    free(flags);
}

void print_view_flags(void) {
    char *camera_flags = format_flags(cli_camera_options, ""), *view_flags = format_flags(view_options, default_flags);
    printf("%s %s\n", camera_flags, view_flags);
    cli_flush_output();
    free(camera_flags);
    free(view_flags);
}
