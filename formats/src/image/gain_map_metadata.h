/* Locates the gain map of an Ultra HDR JPEG, and parses its metadata: Adobe's hdrgm XMP, or ISO 21496-1. */
#pragma once
#include <bake/base.h>

/* Each array has a value per channel. */
typedef struct gain_map {
    bool is_declared; /* The primary image says that there is a gain map. */
    bake_bytes jpeg;  /* The gain map image, within the file; nullptr data if there is none. */
    bool is_base_hdr; /* The map leads from HDR to SDR. */
    float min_stops[3], max_stops[3], gamma[3], sdr_offset[3], hdr_offset[3];
} gain_map;

/* A file without a gain map is not an error. */
bake_status find_gain_map(bake_bytes file, gain_map *out, bake_error *error);
