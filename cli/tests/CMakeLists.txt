# Each function test_NAME in FILE_test.sh is the test FILE.NAME. See harness.sh.
file(GLOB scripts CONFIGURE_DEPENDS *_test.sh)
if(CMAKE_CROSSCOMPILING)
  set(emulated yes)
  list(APPEND scripts ${CMAKE_CURRENT_SOURCE_DIR}/systems/arm64_test.sh)
endif()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${scripts})
foreach(script ${scripts})
  string(REGEX REPLACE ".*/(.*)_test.sh" "\\1" suite ${script})
  file(STRINGS ${script} cases REGEX "^test_[a-z0-9_]+\\(\\)")
  foreach(case ${cases})
    string(REGEX REPLACE "^test_([a-z0-9_]+).*" "\\1" name "${case}")
    add_test(NAME ${suite}.${name}
      COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/harness.sh ${PROJECT_BINARY_DIR} ${script} ${name})
    set_tests_properties(${suite}.${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 600
      ENVIRONMENT "CC=${CMAKE_C_COMPILER};SANITIZE=${CGDIFF_SANITIZE};EMULATED=${emulated}")
  endforeach()
endforeach()

cgdiff_add_unit_tests(cli cgdiff_cli)
