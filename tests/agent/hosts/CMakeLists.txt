# Builds each host program as NAME in this folder of the build tree, with its plugin NAME.so.
add_compile_options(-O2 -g -fomit-frame-pointer -Wall)
add_link_options(LINKER:-z,now) # the lazy binder needs more stack than some of them have
include_directories(${PROCESSOR})
add_custom_target(hosts)

file(GLOB host_sources CONFIGURE_DEPENDS *.c)
foreach(source ${host_sources})
  cmake_path(GET source STEM name)
  add_executable(host_${name} ${source})
  set_target_properties(host_${name} PROPERTIES OUTPUT_NAME ${name})
  add_dependencies(hosts host_${name})
endforeach()

set_target_properties(host_wraps_libc PROPERTIES ENABLE_EXPORTS ON)

function(host_plugin name source)
  add_library(plugin_${name} MODULE plugins/${source})
  set_target_properties(plugin_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name})
  add_dependencies(hosts plugin_${name})
endfunction()

host_plugin(cxx_plugin_unwind cxx_plugin_unwind.cc)
host_plugin(jit_throw jit_throw.cc)
host_plugin(dlopen_churn allocating_constructor.c)
host_plugin(many_tls_plugins thread_local_data.c)
host_plugin(replaced_plugin relay.c)

host_plugin(deep_bound_plugin own_allocations.c)
target_link_options(host_deep_bound_plugin PRIVATE LINKER:-rpath,${CMAKE_CURRENT_BINARY_DIR})

foreach(name debug_frame_only no_descriptors_left)
  host_plugin(${name} relay.c)
  target_compile_options(plugin_${name} PRIVATE -fno-asynchronous-unwind-tables -fno-unwind-tables)
endforeach()

host_plugin(truncated_plugin relay.c)
target_link_options(plugin_truncated_plugin PRIVATE -fuse-ld=bfd LINKER:-z,separate-code)

host_plugin(lld_layout relay.c)
target_link_options(plugin_lld_layout PRIVATE -fuse-ld=lld)

set(sized_frame ../../../unwind/${PROCESSOR}/sized_frame.S)
host_plugin(dlclose_reuse ${sized_frame})
host_plugin(dlclose_reuse.2 ${sized_frame})
target_compile_definitions(plugin_dlclose_reuse PRIVATE NAME=first_plugin_frame FRAME=0x400008)
target_compile_definitions(plugin_dlclose_reuse.2 PRIVATE NAME=second_plugin_frame FRAME=0x108)
set_target_properties(plugin_dlclose_reuse plugin_dlclose_reuse.2 PROPERTIES LINKER_LANGUAGE C)

add_library(bundled_zlib SHARED plugins/bundled_zlib.c)
set_target_properties(bundled_zlib PROPERTIES
  OUTPUT_NAME z SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY bundled)
host_plugin(own_libz zlib_user.c)
target_link_libraries(plugin_own_libz PRIVATE bundled_zlib)

# The same wrappers, around the library in place of the agent.
add_executable(wraps_libc_linked wraps_libc.c)
set_target_properties(wraps_libc_linked PROPERTIES ENABLE_EXPORTS ON)
target_link_libraries(wraps_libc_linked PRIVATE -Wl,--no-as-needed stackshake)
add_dependencies(hosts wraps_libc_linked)
