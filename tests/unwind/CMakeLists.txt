add_subdirectory(symbols)
