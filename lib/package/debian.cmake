# CPack runs this on the staged files. It puts them where and how Debian expects them.
if(NOT CPACK_GENERATOR STREQUAL "DEB")
  return()
endif()
set(share "${CPACK_TEMPORARY_DIRECTORY}/usr/share")

# Debian's zsh looks in site-functions only under /usr/local.
file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
file(RENAME "${share}/doc/cgdiff/LICENSE" "${share}/doc/cgdiff/copyright")
if(EXISTS "${share}/doc/cgdiff/LICENSE.tracer")
  file(READ "${share}/doc/cgdiff/LICENSE.tracer" notice)
  file(APPEND "${share}/doc/cgdiff/copyright" "\n${notice}")
  file(REMOVE "${share}/doc/cgdiff/LICENSE.tracer")
endif()
file(GLOB pages "${share}/man/*/*")
execute_process(COMMAND gzip -9n ${pages} COMMAND_ERROR_IS_FATAL ANY)
