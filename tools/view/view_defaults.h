/* The default view mode and camera for a set of assets. */
#pragma once
#include "view/asset_set.h"
#include "view/view_mode.h"

view_mode choose_view_mode(const asset_set *assets);

/* Sets cli_camera from the flags and the reference image's settings or, if neither has a camera, to fit the current
 * view mode's bounds. Also inherits the reference's --roughness and --metalness. */
void reset_camera(const asset_set *assets);
