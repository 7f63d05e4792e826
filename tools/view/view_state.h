/* The view options and their key bindings. A key only steps an option, so flags can reproduce any view. */
#pragma once
#include <bake/vec3.h>

#include "cli/option.h"
#include "view/view_mode.h"

typedef enum shadow_filter { SHADOW_NONE, SHADOW_HARD, SHADOW_PCF, SHADOW_PCSS, SHADOW_VSSM, SHADOW_SDF } shadow_filter;
typedef enum comparison_mode { COMPARE_OFF, COMPARE_SPLIT, COMPARE_ERROR } comparison_mode;
typedef enum overlay_mode { OVERLAY_NONE, OVERLAY_STATE, OVERLAY_HELP } overlay_mode;

/* Everything that a flag or a key can change, except cli_camera. Angles are in degrees. */
typedef struct view_state {
    uint32_t width, height;
    view_mode mode;
    float light_rotation[2]; /* Of the environment and the sun: about +Y, then about +X. */
    float exposure;          /* In stops; NaN until the automatic value is computed. */
    float background_roughness;
    uint32_t level;       /* A mip level, or UINT32_MAX for all. */
    uint32_t face;        /* 1 + a cube face, or 0 for all. */
    uint32_t sheet_index; /* One-based, among the loaded products. */
    uint32_t band_count;  /* 0, or more than the light has, selects all bands. */
    uint32_t term_count;
    uint32_t slice_axis; /* 1 + the axis, or 0 for no slice. */
    float slice_position, sun_angular_diameter;
    float dynamic_object_time;  /* The animation time in seconds; negative hides the object. */
    float roughness, metalness; /* Negative to use the materials' values. */
    bake_vec3 sphere_color;
    shadow_filter shadow_filter;
    comparison_mode comparison;
    float split_position;
    overlay_mode overlay;
    bool is_light_spinning, is_furnace, shows_probes, no_kulla_conty, no_window, no_tone_map;
} view_state;

extern view_state state;
extern const cli_option view_options[];
extern const char *const view_mode_names[];

/* Steps the option that `character` is bound to. Returns false if it has no binding. */
bool handle_option_key(unsigned character);

/* Lists the controls, one per line. Release the result with free(). */
char *format_key_help(void);

/* Call this before the options are parsed. */
void record_default_view_flags(void);

/* Prints the camera's flags, and the view's flags that differ from the recorded defaults. */
void print_view_flags(void);
