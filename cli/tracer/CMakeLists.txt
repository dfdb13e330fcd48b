# The Valgrind tool: a static program that holds Valgrind's core and no C library.
option(CGDIFF_WITH_TRACER "Build the Valgrind tool, if valgrind.pc is found" ON)
if(NOT CGDIFF_WITH_TRACER)
  return()
endif()
pkg_check_modules(VALGRIND valgrind>=3.19)
if(VALGRIND_FOUND)
  pkg_get_variable(arch valgrind arch)
  pkg_get_variable(load_address valgrind valt_load_address)
  find_library(VALGRIND_CORE coregrind-${arch}-linux HINTS ${VALGRIND_LIBRARY_DIRS})
endif()
string(CONCAT left_out "cgdiff's tracer is left out, so it will record only calls, and slowly, "
  "and `check` and `flaky` will not work.")
if(NOT VALGRIND_CORE)
  message(WARNING "${left_out} It needs the headers and libraries of Valgrind 3.19 or later: the "
    "package valgrind on Debian and Ubuntu, or valgrind-tools-devel on Fedora.")
  return()
elseif(NOT IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/arch/${arch} OR NOT CMAKE_SIZEOF_VOID_P EQUAL 8)
  message(WARNING "${left_out} It runs only on x86-64 and arm64.")
  return()
endif()
target_compile_definitions(cgdiff_cli PRIVATE TRACER_PLATFORM="${arch}-linux")

# Valgrind went from "version 2 or later" of the GPL to 3, and the tracer has to follow.
find_file(VALGRIND_BASICS pub_tool_basics.h HINTS ${VALGRIND_INCLUDE_DIRS} REQUIRED)
file(STRINGS ${VALGRIND_BASICS} notice REGEX "either version [0-9]")
string(REGEX MATCH "[0-9]+" GPL_VERSION "${notice}")
configure_file(${PROJECT_SOURCE_DIR}/lib/package/LICENSE.tracer.in
  ${PROJECT_BINARY_DIR}/LICENSE.tracer @ONLY)

# Sanitizers and coverage need a C library.
foreach(property COMPILE_OPTIONS LINK_OPTIONS)
  get_directory_property(options ${property})
  list(FILTER options EXCLUDE REGEX "sanitize|pedantic")
  set_directory_properties(PROPERTIES ${property} "${options}")
endforeach()
string(REGEX REPLACE "--coverage|-f(sanitize|profile)[^ ]*" "" CMAKE_C_FLAGS "${CMAKE_C_FLAGS}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/tracer/arch/")
add_executable(cgdiff_tracer ${sources} arch/${arch}/${arch}.c)
set_target_properties(cgdiff_tracer PROPERTIES
  OUTPUT_NAME cgdiff-${arch}-linux RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  C_EXTENSIONS ON INTERPROCEDURAL_OPTIMIZATION OFF SKIP_BUILD_RPATH ON)
target_include_directories(cgdiff_tracer PRIVATE . arch/${arch} ${PROJECT_SOURCE_DIR}/lib)
target_include_directories(cgdiff_tracer SYSTEM PRIVATE ${VALGRIND_INCLUDE_DIRS})
target_compile_definitions(cgdiff_tracer PRIVATE
  VGA_${arch}=1 VGO_linux=1 VGP_${arch}_linux=1 VGPV_${arch}_linux_vanilla=1)
# Valgrind reads the tool's own debug information, and 3.19 gives up on clang's.
target_compile_options(cgdiff_tracer PRIVATE
  -g0 -fno-stack-protector -fno-builtin -fno-strict-aliasing -fno-pie -fno-lto
  $<$<STREQUAL:${arch},arm64>:-mno-outline-atomics>)
target_link_options(cgdiff_tracer PRIVATE -static -nodefaultlibs -nostartfiles
  "LINKER:-u,_start" "LINKER:-Ttext-segment=${load_address}"
  "LINKER:--wrap=vgModuleLocal_read_debuginfo_dwarf3"
  "LINKER:--wrap=vgModuleLocal_do_syscall_for_client_WRK")
target_link_libraries(cgdiff_tracer PRIVATE ${VALGRIND_LDFLAGS} gcc-sup-${arch}-linux)
