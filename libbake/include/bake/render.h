/* An unbiased path tracer, as a reference for bakes. */
#pragma once
#include <bake/lighting.h>

#define BAKE_RENDER_MAX_SIZE 16384U

typedef struct bake_camera {
    bake_vec3 eye;
    bake_mat3 axes;      /* Right, up and backward. */
    float field_of_view; /* Vertical, in radians. */
} bake_camera;

typedef struct bake_render_options {
    uint32_t width, height; /* Default 640 x 360. */
    uint32_t sample_count;  /* Paths per pixel. Default 0: as many as `noise` needs. */
    bake_camera camera;
    bool is_panorama; /* A lat-long image from the camera's eye, laid out as a bake_environment. */
    /* The surfaces that the camera sees use GGX with Kulla-Conty's lobe over a diffuse base, as shaders/brdf.glsl does.
     * Bounces are Lambertian either way, as they are in every bake. */
    bool is_glossy;
    bake_lighting lighting;
    /* If sample_count is 0: the target for a pixel's standard error relative to its radiance (default 0.02), and the
     * most paths that one pixel gets (default 512). */
    float noise;
    uint32_t max_sample_count;
} bake_render_options;

BAKE_API bake_render_options bake_render_default_options(void);

/* RGB radiance. */
BAKE_API bake_status bake_render(const bake_scene *scene, const bake_render_options *options, const bake_run *run,
                                 bake_texture *out, bake_error *error);
