add_subdirectory(dex)
add_subdirectory(adapters)
