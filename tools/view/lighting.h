/* Derives every representation of the environment that the passes need. */
#pragma once
#include "view/asset_set.h"

/* What no file provides is baked from the most detailed environment among the assets. After a failure, free_assets
 * releases any partial results. */
bake_status prepare_lighting(asset_set *assets, bake_error *error);
