/* The interactive window and its input handling. It redraws only after a change. */
#pragma once
#include "view/asset_set.h"

/* Returns when the window is closed. Takes ownership of `assets`. */
void run_window(asset_set *assets);
