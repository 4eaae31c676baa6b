add_subdirectory(hosts)
