add_subdirectory(adapters)
add_subdirectory(debuginfo)
add_subdirectory(dex)
