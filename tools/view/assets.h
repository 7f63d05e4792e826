/* Loads the files that the viewer displays. */
#pragma once
#include "product/product.h"
#include "view/asset_set.h"
#include "view/view_mode.h"

/* Of two files of the same kind, the later is used. The strings in `paths` must outlive the result. On failure, `*out`
 * is nullptr and the message includes the path of the file that caused it, if any. */
bake_status load_assets(const char *const *paths, size_t path_count, asset_set **out, bake_error *error);

/* `assets` may be nullptr. */
void free_assets(asset_set *assets);

/* Returns the kind of the product that --file selects, or PRODUCT_KIND_COUNT if no product is loaded. */
product_kind get_selected_sheet_kind(const asset_set *assets);

/* Whether the current view shows baked vertex colors as they are stored, without exposure or tone mapping. With a
 * reference image they are converted to radiance instead. */
bool is_display_referred(const asset_set *assets);

bool is_view_mode_available(const asset_set *assets, view_mode mode);
