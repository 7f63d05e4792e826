# Install rules for a relocatable prefix, and the CPack configuration for a .deb.
include(CMakePackageConfigHelpers)
set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/bake)
set(data_directory ${CMAKE_INSTALL_DATADIR}/bake)

get_property(tools GLOBAL PROPERTY bake_tools)
install(TARGETS bake_shared ${tools} EXPORT bake)
install(DIRECTORY libbake/include/bake TYPE INCLUDE)
install(DIRECTORY shaders pipeline DESTINATION ${data_directory} PATTERN view EXCLUDE)
install(DIRECTORY docs TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC)
if(BAKE_TOOLS)
    get_property(modules GLOBAL PROPERTY bake_modules)
    set(private_targets ${modules} make-asset)
    install(TARGETS ${modules} DESTINATION ${CMAKE_INSTALL_LIBDIR}/bake)
    install(TARGETS make-asset DESTINATION libexec/bake)
    install(DIRECTORY ${PROJECT_BINARY_DIR}/share/ TYPE DATA)
    install(DIRECTORY examples DESTINATION ${data_directory} USE_SOURCE_PERMISSIONS
        REGEX "/(out|baked|node_modules|CMakeLists.txt|make_asset.c)$" EXCLUDE)
endif()

# Otherwise CMake pads the build RPATH with an empty entry, which makes the loader search the working directory.
set_property(TARGET bake_shared ${tools} ${private_targets} PROPERTY BUILD_WITH_INSTALL_RPATH ON)

install(EXPORT bake NAMESPACE bake:: FILE bake-targets.cmake DESTINATION ${package_directory})
write_basic_package_version_file(bake-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/bake-config.cmake pipeline/Bake.cmake pipeline/update_bake.sh
    ${PROJECT_BINARY_DIR}/bake-config-version.cmake DESTINATION ${package_directory})

file(RELATIVE_PATH pkgconfig_to_include /${CMAKE_INSTALL_LIBDIR}/pkgconfig /${CMAKE_INSTALL_INCLUDEDIR})
configure_file(cmake/bake.pc.in bake.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/bake.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The bake project" CACHE STRING "The package's maintainer")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(TARGET bake-view)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS "libegl1, libgl1") # Loaded with dlopen, so dpkg-shlibdeps misses them.
endif()
include(CPack)
