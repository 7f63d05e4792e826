/* Lat-long image coordinates. The direction at polar angle theta (from +Y) and azimuth phi is (sin theta cos phi, cos
 * theta, sin theta sin phi), and solid angle is d(cos theta) d(phi). */
#pragma once
#include <bake/environment.h>

#include "core/status.h"

/* The world azimuth at `u`, which runs from 0 to 1 across the image. */
static inline double get_latlong_azimuth(const bake_environment *environment, double u) {
    return 2 * BAKE_PI * (u - 0.5) - environment->rotation;
}

static inline double get_latlong_u(const bake_environment *environment, double azimuth) {
    return (azimuth + environment->rotation) / (2 * BAKE_PI) + 0.5;
}

static inline bake_status check_environment(const bake_environment *environment, bake_error *error) {
    const bake_texture *image = &environment->image;
    if (image->texels && image->width && image->height && image->channel_count == 3 && image->face_count == 1 &&
        isfinite(environment->rotation))
        return BAKE_OK;
    set_error(error, BAKE_ERROR_ARGUMENT,
              "environment must have a 2D image with 3 channels and a finite rotation, got %u x %u, %u faces, %u "
              "channels, rotation %g",
              image->width, image->height, image->face_count, image->channel_count, environment->rotation);
    return BAKE_ERROR_ARGUMENT;
}
