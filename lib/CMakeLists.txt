file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/lib/(tests|fuzz)/")

set(features "zstd")
set(libraries PkgConfig::ZSTD PkgConfig::XXHASH Threads::Threads)
add_library(cgdiff_objects OBJECT ${sources})
if(TARGET PkgConfig::ZLIB)
  string(APPEND features " gzip")
  list(APPEND libraries PkgConfig::ZLIB)
  target_compile_definitions(cgdiff_objects PUBLIC CG_HAVE_ZLIB)
endif()
if(TARGET PkgConfig::BABELTRACE)
  string(APPEND features " babeltrace2")
  list(APPEND libraries PkgConfig::BABELTRACE)
  target_compile_definitions(cgdiff_objects PUBLIC CG_HAVE_BABELTRACE)
endif()

set_target_properties(cgdiff_objects PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                C_VISIBILITY_PRESET hidden)
target_include_directories(cgdiff_objects PUBLIC . include)
target_link_libraries(cgdiff_objects PUBLIC ${libraries})
set_source_files_properties(base/version.c PROPERTIES
  COMPILE_DEFINITIONS "CG_VERSION=\"${PROJECT_VERSION}\";CG_FEATURES=\"${features}\"")

add_library(cgdiff_static STATIC $<TARGET_OBJECTS:cgdiff_objects>)
add_library(cgdiff_shared SHARED $<TARGET_OBJECTS:cgdiff_objects>)
foreach(library cgdiff_static cgdiff_shared)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME cgdiff)
  target_include_directories(${library} INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE ${libraries})
endforeach()
set_target_properties(cgdiff_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)

# For tests and fuzz targets: the internal headers and their definitions, without the code.
add_library(cgdiff_internals INTERFACE)
target_link_libraries(cgdiff_internals INTERFACE cgdiff_objects)
