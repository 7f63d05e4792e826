pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_library(test_support STATIC unit/support.c)
target_include_directories(test_support PUBLIC ${PROJECT_SOURCE_DIR}/libbake/src)
target_link_libraries(test_support PUBLIC bake_formats PkgConfig::cmocka)

function(bake_add_unit_test name)
    add_executable(test_${name} unit/test_${name}.c)
    set_target_properties(test_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(test_${name} PRIVATE test_support ${ARGN})
    add_test(NAME unit.${name} COMMAND test_${name})
    set_tests_properties(unit.${name} PROPERTIES LABELS unit)
endfunction()

function(bake_add_command_test name label)
    add_test(NAME ${label}.${name} COMMAND Python3::Interpreter -B -m unittest test_${name}
        WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
    set_tests_properties(${label}.${name} PROPERTIES LABELS ${label} ENVIRONMENT BAKE_BUILD=${PROJECT_BINARY_DIR})
endfunction()

foreach(name sampler sh cube prefilter table surface prt wavelet sdf render probes files)
    bake_add_unit_test(${name})
endforeach()
foreach(name conduct environment layouts outputs scene volumes lighting transport pipeline)
    bake_add_command_test(${name} cli)
endforeach()
bake_add_command_test(package package)
bake_add_command_test(engines browser) # Needs Chromium, and npm install in examples/engines.
if(BAKE_VIEWER)
    bake_add_unit_test(shaders bake_gl)
    bake_add_command_test(viewer cli)
    bake_add_command_test(window cli)
endif()
