pkg_check_modules(formats_libraries REQUIRED IMPORTED_TARGET assimp stb libzstd)
pkg_check_modules(formats_public REQUIRED IMPORTED_TARGET libcjson libdeflate)
pkg_check_modules(oiio REQUIRED IMPORTED_TARGET OpenImageIO)

add_library(bake-image MODULE image_module/image_module.cpp)
target_include_directories(bake-image PRIVATE $<TARGET_PROPERTY:bake,INTERFACE_INCLUDE_DIRECTORIES>)
target_link_libraries(bake-image PRIVATE PkgConfig::oiio)
set_target_properties(bake-image PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${bin_to_module})
bake_strict(bake-image)

add_library(bake_formats STATIC
    src/io.c src/checksum.c src/shard.c src/shard_stream.c src/metadata.c src/target.c src/pixel.c
    src/container.c src/key_values.c src/ktx1.c src/ktx2.c src/supercompression.c src/dds.c src/vf.c
    src/image_containers.c src/c_header.c src/source_code.c src/glb.c
    src/product.c src/product_sh.c src/product_cube.c src/product_table.c src/product_prt.c src/product_sdf.c
    src/product_probes.c src/product_wavelet.c src/wavelet_block.c src/mesh_glb.c
    src/image_reader.c src/image_read.c src/image_write.c src/radiance.c
    src/environment_file.c src/sky_layout.c src/face_names.c
    src/scene_file.c src/scene_assimp.c src/scene_nodes.c src/scene_materials.c src/scene_textures.c
    src/scene_look.c src/scene_text.c src/gltf_patch.c)
target_include_directories(bake_formats PUBLIC include PRIVATE image_module)
target_compile_definitions(bake_formats PRIVATE IMAGE_MODULE_FILE="$<TARGET_FILE_NAME:bake-image>")
target_link_libraries(bake_formats PUBLIC bake PkgConfig::formats_public PRIVATE PkgConfig::formats_libraries ${CMAKE_DL_LIBS})
add_dependencies(bake_formats bake-image)
bake_strict(bake_formats)
