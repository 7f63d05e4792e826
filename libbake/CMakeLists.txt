find_package(OpenMP REQUIRED COMPONENTS C)
find_package(embree REQUIRED)
find_package(meshoptimizer REQUIRED)
set(dependencies OpenMP::OpenMP_C embree meshoptimizer::meshoptimizer)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c)
file(GLOB_RECURSE kernel_sources CONFIGURE_DEPENDS src/*_kernels.c)
list(REMOVE_ITEM sources ${kernel_sources})

add_library(bake STATIC ${sources})
target_include_directories(bake PUBLIC include src)
target_compile_definitions(bake PRIVATE BAKE_VERSION="${PROJECT_VERSION}" BAKE_EMBREE_MAJOR=${embree_VERSION_MAJOR})
target_link_libraries(bake PUBLIC m PRIVATE ${dependencies})
bake_strict(bake)

# What users link. The commands link the static one, so that each loads only the libraries that it calls.
add_library(bake_shared SHARED $<TARGET_OBJECTS:bake>)
add_library(bake::bake ALIAS bake_shared)
set_target_properties(bake_shared PROPERTIES OUTPUT_NAME bake EXPORT_NAME bake LINKER_LANGUAGE C
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(bake_shared INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(bake_shared PUBLIC m PRIVATE ${dependencies})

# Compiles the kernels for one instruction set; src/simd/dispatch.c chooses among them at run time.
function(bake_add_kernels target)
    add_library(bake_${target} OBJECT ${kernel_sources})
    target_include_directories(bake_${target} PRIVATE include src)
    target_compile_definitions(bake_${target} PRIVATE SIMD_TARGET=${target})
    target_compile_options(bake_${target} PRIVATE -ffp-contract=fast ${ARGN})
    bake_strict(bake_${target})
    target_sources(bake PRIVATE $<TARGET_OBJECTS:bake_${target}>)
    target_sources(bake_shared PRIVATE $<TARGET_OBJECTS:bake_${target}>)
endfunction()

# A one-bit change in a hit point can move a cache record and so change the noise: all instruction sets must round alike.
set_source_files_properties(src/raytrace/spawn_kernels.c PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
# Likewise, a one-bit change in an importance can select another light.
set_source_files_properties(src/integrator/light_tree_kernels.c PROPERTIES COMPILE_OPTIONS -ffp-contract=off)
bake_add_kernels(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    bake_add_kernels(avx2 -mavx2 -mfma)
    bake_add_kernels(avx512 -mavx512f -mavx512dq -mavx512vl -mavx512bw -mfma)
endif()
