file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/cli/(tests|bench|fuzz|tracer)/|/cli/main\\.c$")

# All but main(), so that tests can reach the parts. It sees cgdiff.h and nothing else of lib/.
add_library(cgdiff_cli STATIC ${sources})
target_include_directories(cgdiff_cli PUBLIC .)
target_link_libraries(cgdiff_cli PUBLIC cgdiff_static Threads::Threads PkgConfig::XXHASH)

# The command finds the Valgrind tool from its own place, so that a prefix can be moved.
file(RELATIVE_PATH to_tracer ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBEXECDIR}/cgdiff)
set_source_files_properties(live/launch/tracer.c PROPERTIES
  COMPILE_DEFINITIONS TRACER_FOLDER="${to_tracer}")

add_executable(cgdiff main.c)
target_link_libraries(cgdiff PRIVATE cgdiff_cli)
set_target_properties(cgdiff PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_subdirectory(tracer)
