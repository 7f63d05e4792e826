# bake_add(<target> <tool> <input> <output> [<flag>...])
#
# Adds a custom command to <target> that bakes <output>, relative to the current binary directory, from <input>,
# relative to the current source directory. <tool> is a command name without the "bake-" prefix. For lut, <input> is
# the table name. The bake reruns when a <flag> or a file that it read changes, when a file that it wrote is deleted,
# and when a file that it did not find appears.
function(bake_add target tool input output)
    cmake_path(ABSOLUTE_PATH output BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    set(script ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/update_bake.sh)
    set(dependencies bake::bake-${tool})
    if(NOT tool STREQUAL lut)
        cmake_path(ABSOLUTE_PATH input)
        list(APPEND dependencies ${input})
    endif()
    add_custom_command(OUTPUT ${output} DEPENDS ${dependencies} DEPFILE ${output}.d VERBATIM
        COMMAND sh ${script} ${output} $<TARGET_FILE:bake::bake-${tool}> ${input} ${ARGN})
    target_sources(${target} PRIVATE ${output})
endfunction()
