if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_C_COMPILER_VERSION VERSION_LESS 16
        OR CMAKE_C_COMPILER_ID STREQUAL Clang AND CMAKE_C_COMPILER_VERSION VERSION_LESS 22)
    message(FATAL_ERROR "bake needs GCC 16 or Clang 22, and ${CMAKE_C_COMPILER} is ${CMAKE_C_COMPILER_VERSION}")
endif()

set(CMAKE_C_STANDARD 23)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_definitions(_GNU_SOURCE)
add_compile_options(-fno-math-errno -fno-semantic-interposition $<$<CONFIG:>:-O3>) # A parent project may have no build type.
if(BAKE_SANITIZE)
    add_compile_options(-g -fsanitize=${BAKE_SANITIZE} -fno-sanitize-recover=all)
    # The sanitizer's dlopen would not see a RUNPATH.
    add_link_options(-fsanitize=${BAKE_SANITIZE} LINKER:--disable-new-dtags)
endif()
if(CMAKE_SYSTEM_NAME STREQUAL Linux)
    # A tool starts sooner when it loads only the libraries that it calls.
    add_link_options(LINKER:--as-needed)
endif()

# Strict warnings, for everything but the tests.
function(bake_strict target)
    target_compile_options(${target} PRIVATE -Wall -Wextra -Wconversion -Wshadow -Wformat=2
        $<$<COMPILE_LANGUAGE:C>:-Wmissing-prototypes> $<$<BOOL:${BAKE_WARNINGS_AS_ERRORS}>:-Werror>)
endfunction()
