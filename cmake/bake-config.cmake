include(${CMAKE_CURRENT_LIST_DIR}/bake-targets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/Bake.cmake)
