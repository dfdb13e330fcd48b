file(GLOB support CONFIGURE_DEPENDS support/*.c)
add_library(cgdiff_test_support STATIC ${support})
target_include_directories(cgdiff_test_support PUBLIC .)
target_compile_definitions(cgdiff_test_support PUBLIC TESTDATA="${PROJECT_SOURCE_DIR}/testdata")
target_link_libraries(cgdiff_test_support PUBLIC cgdiff_static cgdiff_internals PkgConfig::CMOCKA)

# Each NAME_test.c in the calling folder is one cmocka program.
function(cgdiff_add_unit_tests prefix library)
  file(GLOB sources CONFIGURE_DEPENDS *_test.c)
  foreach(source ${sources})
    string(REGEX REPLACE ".*/(.*)_test.c" "\\1" name ${source})
    add_executable(${prefix}_${name}_test ${source})
    target_link_libraries(${prefix}_${name}_test PRIVATE ${library} cgdiff_test_support)
    add_test(NAME ${prefix}.${name} COMMAND ${prefix}_${name}_test)
    set_tests_properties(${prefix}.${name} PROPERTIES TIMEOUT 600)
  endforeach()
endfunction()

cgdiff_add_unit_tests(lib cgdiff_static)

add_executable(print_result print_result.c)
target_link_libraries(print_result PRIVATE cgdiff_shared)
