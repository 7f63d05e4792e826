/* OpenEXR's latitude-longitude maps, which the `envmap` attribute declares. */
#pragma once
#include <bake/texture.h>

/* Resamples the RGB `image` to bake's lat-long layout at the same size, conserving energy. */
bake_status convert_exr_latlong(bake_texture *image, const bake_run *run, bake_error *error);
