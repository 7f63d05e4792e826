pkg_check_modules(popt REQUIRED IMPORTED_TARGET popt)
pkg_check_modules(stb REQUIRED IMPORTED_TARGET stb)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c options/*.c)
add_library(bake_cli STATIC ${cli_sources})
target_include_directories(bake_cli PUBLIC .)
target_link_libraries(bake_cli PUBLIC bake_formats PRIVATE PkgConfig::popt)
bake_strict(bake_cli)

file(GLOB preview_sources CONFIGURE_DEPENDS preview/*.c)
add_library(bake_preview STATIC ${preview_sources})
target_link_libraries(bake_preview PUBLIC bake_cli PRIVATE PkgConfig::stb)
bake_strict(bake_preview)

file(GLOB baker_sources CONFIGURE_DEPENDS commands/*baker.c)
add_library(bake_bakers STATIC ${baker_sources})
target_link_libraries(bake_bakers PUBLIC bake_cli)
bake_strict(bake_bakers)

function(bake_add_program name)
    add_executable(${name} ${ARGN})
    target_link_libraries(${name} PRIVATE bake_bakers bake_preview)
    bake_strict(${name})
endfunction()

# Not a tool for users, so it stays out of bin/.
function(bake_add_helper name)
    bake_add_program(${name} ${ARGN})
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/libexec/bake)
endfunction()

# A tool writes its own manual page and completion.
function(bake_add_tool name)
    bake_add_program(${name} ${ARGN})
    add_executable(bake::${name} ALIAS ${name})
    set_property(GLOBAL APPEND PROPERTY bake_tools ${name})
    set(directory ${PROJECT_BINARY_DIR}/share)
    file(MAKE_DIRECTORY ${directory}/man/man1 ${directory}/bash-completion/completions)
    add_custom_command(TARGET ${name} POST_BUILD
        COMMAND ${name} --describe man > ${directory}/man/man1/${name}.1
        COMMAND ${name} --describe bash > ${directory}/bash-completion/completions/${name})
endfunction()

foreach(name sh ibl lut prt wavelet sdf probes render merge eval info)
    bake_add_tool(bake-${name} commands/bake_${name}.c)
endforeach()
if(BAKE_VIEWER)
    add_subdirectory(view)
endif()
