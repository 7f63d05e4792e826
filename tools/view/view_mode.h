/* What the viewer displays: the values of --show. */
#pragma once

/* In ascending priority: without --show, the last available mode is used. An environment excludes VIEW_UNLIT. */
typedef enum view_mode {
    VIEW_SHEET,
    VIEW_ENVIRONMENT,
    VIEW_SH,
    VIEW_SPHERES,
    VIEW_SDF,
    VIEW_PRT,
    VIEW_GLOSSY,
    VIEW_UNLIT,
    VIEW_WAVELET,
    VIEW_SCENE,
    VIEW_MODE_COUNT
} view_mode;
