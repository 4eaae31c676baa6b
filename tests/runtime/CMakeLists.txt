add_subdirectory(dex)
