bake_add_helper(make-asset make_asset.c)
