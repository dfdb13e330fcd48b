# What `cmake --install` installs, and the packages that `cpack` makes of it.
install(TARGETS cgdiff)
if(TARGET cgdiff_tracer)
  install(TARGETS cgdiff_tracer DESTINATION ${CMAKE_INSTALL_LIBEXECDIR}/cgdiff)
  install(FILES ${PROJECT_BINARY_DIR}/LICENSE.tracer TYPE DOC)
endif()
install(TARGETS cgdiff_shared cgdiff_static EXPORT cgdiff
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES lib/include/cgdiff.h TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(FILES README.md CHANGELOG.md TYPE DOC)
install(FILES cli/completion/cgdiff.bash RENAME cgdiff
        DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
install(FILES cli/completion/_cgdiff DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
file(GLOB pages CONFIGURE_DEPENDS man/*.[1-9])
foreach(page ${pages})
  string(REGEX MATCH ".$" section ${page})
  install(FILES ${page} DESTINATION ${CMAKE_INSTALL_MANDIR}/man${section})
endforeach()

# find_package(cgdiff) and pkg-config. Both find the library from their own place, so that an
# unpacked tarball works anywhere, and neither needs our dependencies' development files unless
# the link is static.
include(CMakePackageConfigHelpers)
set(cmake_folder ${CMAKE_INSTALL_LIBDIR}/cmake/cgdiff)
write_basic_package_version_file(cgdiffConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT cgdiff NAMESPACE cgdiff:: FILE cgdiffTargets.cmake DESTINATION ${cmake_folder})
file(RELATIVE_PATH cmake_to_bin ${CMAKE_INSTALL_FULL_LIBDIR}/cmake/cgdiff ${CMAKE_INSTALL_FULL_BINDIR})
configure_file(lib/package/cgdiffConfig.cmake.in package/cgdiffConfig.cmake @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/cgdiffConfig.cmake lib/package/cgdiffAddTest.cmake
              ${PROJECT_BINARY_DIR}/cgdiffConfigVersion.cmake DESTINATION ${cmake_folder})
# For a project that takes this one in with add_subdirectory.
set_property(GLOBAL PROPERTY CGDIFF_EXECUTABLE $<TARGET_FILE:cgdiff>)
include(lib/package/cgdiffAddTest.cmake)

file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH prefix_to_lib ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_LIBDIR})
file(RELATIVE_PATH prefix_to_include ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
string(REGEX REPLACE "/$" "" pc_to_prefix ${pc_to_prefix})
list(JOIN CGDIFF_STATIC_FLAGS " " private_flags)
configure_file(lib/package/cgdiff.pc.in cgdiff.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/cgdiff.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

if(NOT CGDIFF_IS_TOP_LEVEL)
  return()
endif()
set(CPACK_GENERATOR TGZ)
find_program(DPKG_SHLIBDEPS dpkg-shlibdeps)
if(DPKG_SHLIBDEPS)
  list(APPEND CPACK_GENERATOR DEB)
endif()
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The cgdiff authors")
set(CPACK_PACKAGE_FILE_NAME cgdiff-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_PACKAGE_DESCRIPTION
"cgdiff records the calls of two runs under Valgrind, and says where they
part and why. This package has the command, its Valgrind tool, and
libcgdiff with its header.")
set(CPACK_RESOURCE_FILE_LICENSE ${PROJECT_SOURCE_DIR}/LICENSE)
set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian.cmake)
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES "^${PROJECT_SOURCE_DIR}/(build[^/]*/|\\.git(/|$))")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS valgrind)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS gdb)
include(CPack)
