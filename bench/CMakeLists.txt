bake_add_helper(time-call time_call.c)
bake_add_helper(export-triangles export_triangles.c)
