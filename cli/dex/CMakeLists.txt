shake_component(shake_dex_input dex_input.c dex_archive.c)
target_link_libraries(shake_dex_input
  PUBLIC shake_cli_io shake_dex PRIVATE PkgConfig::MINIZIP PkgConfig::ZLIB)

target_sources(stackshake-cli PRIVATE dex_command.c dex_listing.c map_statistics.c)
target_include_directories(stackshake-cli PRIVATE ..)
target_link_libraries(stackshake-cli PRIVATE shake_dex_input)
