# The Valgrind tool: a static program that holds Valgrind's core and no C library.
option(CGDIFF_WITH_TRACER "Build the Valgrind tool, if valgrind.pc is found" ON)
if(NOT CGDIFF_WITH_TRACER)
  return()
endif()
pkg_check_modules(VALGRIND valgrind>=3.19)
if(NOT VALGRIND_FOUND)
  return()
endif()
pkg_get_variable(platform valgrind platform)
pkg_get_variable(load_address valgrind valt_load_address)
find_library(VALGRIND_CORE coregrind-amd64-linux HINTS ${VALGRIND_LIBRARY_DIRS})
if(NOT platform STREQUAL "amd64-linux" OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8 OR NOT VALGRIND_CORE)
  return()
endif()

# Sanitizers and coverage need a C library.
foreach(property COMPILE_OPTIONS LINK_OPTIONS)
  get_directory_property(options ${property})
  list(FILTER options EXCLUDE REGEX "sanitize|pedantic")
  set_directory_properties(PROPERTIES ${property} "${options}")
endforeach()
string(REGEX REPLACE "--coverage|-f(sanitize|profile)[^ ]*" "" CMAKE_C_FLAGS "${CMAKE_C_FLAGS}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
add_executable(cgdiff_tracer ${sources})
set_target_properties(cgdiff_tracer PROPERTIES
  OUTPUT_NAME cgdiff-amd64-linux RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  C_EXTENSIONS ON INTERPROCEDURAL_OPTIMIZATION OFF SKIP_BUILD_RPATH ON)
target_include_directories(cgdiff_tracer PRIVATE . ${PROJECT_SOURCE_DIR}/lib)
target_include_directories(cgdiff_tracer SYSTEM PRIVATE ${VALGRIND_INCLUDE_DIRS})
target_compile_definitions(cgdiff_tracer PRIVATE
  VGA_amd64=1 VGO_linux=1 VGP_amd64_linux=1 VGPV_amd64_linux_vanilla=1)
# Valgrind reads the tool's own debug information, and 3.19 gives up on clang's.
target_compile_options(cgdiff_tracer PRIVATE
  -g0 -fno-stack-protector -fno-builtin -fno-strict-aliasing -fno-pie -fno-lto)
target_link_options(cgdiff_tracer PRIVATE -static -nodefaultlibs -nostartfiles
  "LINKER:-u,_start" "LINKER:-Ttext-segment=${load_address}"
  "LINKER:--wrap=vgModuleLocal_read_debuginfo_dwarf3"
  "LINKER:--wrap=vgModuleLocal_do_syscall_for_client_WRK")
target_link_libraries(cgdiff_tracer PRIVATE ${VALGRIND_LDFLAGS} gcc-sup-amd64-linux)
