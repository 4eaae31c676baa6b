add_subdirectory(unwind)
