target_sources(stackshake-cli PRIVATE
  dex_command.c dex_input.c dex_archive.c dex_listing.c map_statistics.c)
target_include_directories(stackshake-cli PRIVATE ..)
target_link_libraries(stackshake-cli PRIVATE shake_dex PkgConfig::MINIZIP PkgConfig::ZLIB)
