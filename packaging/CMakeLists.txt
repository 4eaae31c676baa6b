# What an installation has besides code, and the .deb. Nothing here may hold an absolute path of the
# prefix, which can be moved.
include(CMakePackageConfigHelpers)

configure_file(stackshake.pc.in stackshake.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/stackshake.pc DESTINATION lib/pkgconfig)

write_basic_package_version_file(stackshake-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/stackshake-config-version.cmake
  DESTINATION lib/cmake/stackshake)
install(EXPORT stackshake NAMESPACE stackshake:: FILE stackshake-targets.cmake
  DESTINATION lib/cmake/stackshake)
install(FILES stackshake-config.cmake DESTINATION lib/cmake/stackshake)

add_custom_command(OUTPUT stackshake.1 VERBATIM
  COMMAND sh ${CMAKE_CURRENT_SOURCE_DIR}/man_page.sh $<TARGET_FILE:stackshake-cli>
          ${CMAKE_CURRENT_SOURCE_DIR}/stackshake.1.in stackshake.1
  DEPENDS man_page.sh stackshake.1.in stackshake-cli)
add_custom_target(stackshake-man ALL DEPENDS stackshake.1)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/stackshake.1 DESTINATION share/man/man1)

install(FILES stackshake.bash RENAME stackshake DESTINATION share/bash-completion/completions)

# xxHash is compiled in, and its licence, the header's first comment, must go with the binaries.
file(READ ${XXHASH_INCLUDE_DIR}/xxhash.h xxhash_header)
string(FIND "${xxhash_header}" "*/" comment_end)
string(SUBSTRING "${xxhash_header}" 0 ${comment_end} xxhash_licence)
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/xxhash-licence.txt "${xxhash_licence}*/\n")

install(FILES ../LICENSE RENAME copyright DESTINATION share/doc/stackshake)
install(FILES ../third_party/NOTICES.md ${CMAKE_CURRENT_BINARY_DIR}/xxhash-licence.txt
  DESTINATION share/doc/stackshake)
install(DIRECTORY ../docs DESTINATION share/doc/stackshake)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_CONTACT "The stackshake authors" CACHE STRING "The .deb's maintainer")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "Forces a garbage collection, or fails the allocation, once for each distinct
allocation stack of an unmodified program, and names the stack that broke it.
This package has the command, the preloaded agent, the library and its headers.")
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # CPack can make this file, but then warns about each companion's lack of a soname.
  file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/shlibs
    "libstackshake ${PROJECT_VERSION_MAJOR} stackshake (>= ${PROJECT_VERSION})\n")
  set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_BINARY_DIR}/shlibs)
  set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libc6-dbg, libdebuginfod1")
  include(CPack)
endif()
