file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/lib/(tests|fuzz)/")

set(features "zstd")
set(packages ZSTD XXHASH)
add_library(cgdiff_objects OBJECT)
if(TARGET PkgConfig::ZLIB)
  string(APPEND features " gzip")
  list(APPEND packages ZLIB)
  target_compile_definitions(cgdiff_objects PUBLIC CG_HAVE_ZLIB)
endif()
if(TARGET PkgConfig::BABELTRACE)
  string(APPEND features " babeltrace2")
  list(APPEND packages BABELTRACE)
  target_compile_definitions(cgdiff_objects PUBLIC CG_HAVE_BABELTRACE)
endif()
if(TARGET PkgConfig::LIBDW)
  string(APPEND features " libdw")
  list(APPEND packages LIBDW)
  list(FILTER sources EXCLUDE REGEX "/lib/binary/stand_ins/no_libdw")
else()
  list(FILTER sources EXCLUDE REGEX "/lib/binary/(libdw/|values/|arch/.*_abi)")
endif()
if(TARGET PkgConfig::CAPSTONE)
  string(APPEND features " capstone")
  list(APPEND packages CAPSTONE)
  list(FILTER sources EXCLUDE REGEX "/lib/binary/stand_ins/no_capstone")
else()
  list(FILTER sources EXCLUDE REGEX "/lib/binary/(decoder|arch/.*_instructions)")
endif()
target_sources(cgdiff_objects PRIVATE ${sources})

# The dependencies as targets for this build, and as plain flags for the installed static library.
set(libraries Threads::Threads)
set(static_flags "")
foreach(package ${packages})
  list(APPEND libraries PkgConfig::${package})
  list(APPEND static_flags ${${package}_LDFLAGS})
endforeach()
list(APPEND static_flags -pthread)
set(CGDIFF_STATIC_FLAGS ${static_flags} PARENT_SCOPE)

set_target_properties(cgdiff_objects PROPERTIES POSITION_INDEPENDENT_CODE ON
                                                C_VISIBILITY_PRESET hidden)
target_include_directories(cgdiff_objects PUBLIC . include)
target_link_libraries(cgdiff_objects PUBLIC ${libraries})
# Joining the hot loop's stores in a vector register costs more than it saves.
set_source_files_properties(view/nesting/placement_cache.c PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
set_source_files_properties(base/version.c PROPERTIES
  COMPILE_DEFINITIONS "CG_VERSION=\"${PROJECT_VERSION}\";CG_FEATURES=\"${features}\"")

# Users know these two as cgdiff::shared and cgdiff::static.
foreach(kind shared static)
  string(TOUPPER ${kind} keyword)
  add_library(cgdiff_${kind} ${keyword} $<TARGET_OBJECTS:cgdiff_objects>)
  add_library(cgdiff::${kind} ALIAS cgdiff_${kind})
  set_target_properties(cgdiff_${kind} PROPERTIES OUTPUT_NAME cgdiff EXPORT_NAME ${kind})
  target_include_directories(cgdiff_${kind} INTERFACE
    $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
endforeach()
target_link_libraries(cgdiff_static INTERFACE "$<BUILD_INTERFACE:$<LINK_ONLY:${libraries}>>"
                                              "$<INSTALL_INTERFACE:${static_flags}>")

set(version_script ${CMAKE_CURRENT_SOURCE_DIR}/package/libcgdiff.map)
target_link_libraries(cgdiff_shared PRIVATE ${libraries})
target_link_options(cgdiff_shared PRIVATE "LINKER:--version-script=${version_script}")
set_target_properties(cgdiff_shared PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 1
                                               LINK_DEPENDS ${version_script})

# For tests and fuzz targets: the internal headers and their definitions, without the code.
add_library(cgdiff_internals INTERFACE)
target_link_libraries(cgdiff_internals INTERFACE cgdiff_objects)
