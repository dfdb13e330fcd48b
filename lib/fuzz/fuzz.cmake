# Each lib/fuzz/NAME_fuzz.c and cli/fuzz/NAME_fuzz.c is the libFuzzer program fuzz/NAME.
# Without CGDIFF_FUZZ they are compiled but not linked, so that warnings and clang-tidy reach them.
file(GLOB support CONFIGURE_DEPENDS lib/fuzz/support/*.c)
add_library(cgdiff_fuzz_support STATIC ${support})
target_include_directories(cgdiff_fuzz_support PUBLIC lib/fuzz)
target_link_libraries(cgdiff_fuzz_support PUBLIC cgdiff_static)

function(cgdiff_add_fuzzers folder library)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*_fuzz.c)
  foreach(source ${sources})
    string(REGEX REPLACE ".*/(.*)_fuzz.c" "\\1" name ${source})
    if(CGDIFF_FUZZ)
      add_executable(${name}_fuzz ${source})
      target_link_options(${name}_fuzz PRIVATE -fsanitize=fuzzer)
      set_target_properties(${name}_fuzz PROPERTIES OUTPUT_NAME ${name}
                                                    RUNTIME_OUTPUT_DIRECTORY fuzz)
    else()
      add_library(${name}_fuzz OBJECT ${source})
    endif()
    target_link_libraries(${name}_fuzz PRIVATE cgdiff_fuzz_support ${library})
  endforeach()
endfunction()

add_library(cgdiff_fuzz_internals STATIC lib/tests/support/forge.c)
target_include_directories(cgdiff_fuzz_internals PUBLIC lib/tests)
target_link_libraries(cgdiff_fuzz_internals PUBLIC cgdiff_static cgdiff_internals)

cgdiff_add_fuzzers(lib/fuzz cgdiff_fuzz_internals)
cgdiff_add_fuzzers(cli/fuzz cgdiff_cli)
