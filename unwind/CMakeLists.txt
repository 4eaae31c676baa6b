shake_public_headers(shake_unwind_headers)

shake_component(shake_unwind companion.c)
target_include_directories(shake_unwind PUBLIC x86_64)
target_link_libraries(shake_unwind PUBLIC shake_unwind_headers PRIVATE shake_xxhash)

target_sources(stackshake PRIVATE companion.c)
target_link_libraries(stackshake PRIVATE shake_unwind)
add_subdirectory(symbols)
