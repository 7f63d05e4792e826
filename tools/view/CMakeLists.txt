pkg_check_modules(epoxy IMPORTED_TARGET epoxy)
pkg_check_modules(window_libraries IMPORTED_TARGET glfw3 cglm)
if(NOT epoxy_FOUND OR NOT window_libraries_FOUND)
    message(WARNING "bake-view is left out, because it needs libepoxy, GLFW and cglm")
    return()
endif()

set(shader_directory ${PROJECT_SOURCE_DIR}/shaders)
file(GLOB_RECURSE shaders CONFIGURE_DEPENDS RELATIVE ${shader_directory} ${shader_directory}/*.glsl
    ${shader_directory}/*.vert ${shader_directory}/*.frag)
set(entries "")
foreach(name IN LISTS shaders)
    string(APPEND entries "{\"${name}\", (const char[]){\n#embed \"${shader_directory}/${name}\"\n, 0}},\n")
endforeach()
file(CONFIGURE OUTPUT shader_files.c
    CONTENT "#include \"view/shader_files.h\"\nconst shader_file shader_files[] = {\n@entries@{}};\n" @ONLY)

add_library(bake_gl STATIC gl_program.c gl_storage.c gl_uniforms.c gl_headless.c shader_files.c)
target_link_libraries(bake_gl PUBLIC bake_cli PkgConfig::epoxy)
bake_strict(bake_gl)

file(GLOB pass_sources CONFIGURE_DEPENDS *_pass.c)
bake_add_tool(bake-view main.c window.c hot_reload.c view_defaults.c view_state.c assets.c lighting.c renderer.c
    comparison.c auto_exposure.c unlit_scene.c ${pass_sources})
target_compile_definitions(bake-view PRIVATE GLFW_INCLUDE_NONE) # libepoxy declares the OpenGL API.
target_link_libraries(bake-view PRIVATE bake_gl PkgConfig::window_libraries)
