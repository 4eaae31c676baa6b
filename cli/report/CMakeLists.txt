shake_sources(sources .)
shake_component(shake_report ${sources})
target_link_libraries(shake_report PUBLIC shake_results PRIVATE PkgConfig::ZLIB)

# Makes page/FILE the string SYMBOL.
function(embed_page_file symbol file)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${file})
  file(READ page/${file} hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${hex}")
  file(CONFIGURE OUTPUT ${symbol}.c CONTENT "const char @symbol@[] = \"@escaped@\";\n" @ONLY)
  target_sources(shake_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
endfunction()

embed_page_file(page_css page.css)
embed_page_file(page_sites_html sites.html)
embed_page_file(page_call_tree_js call_tree.js)
embed_page_file(page_flame_graph_js flame_graph.js)
embed_page_file(page_js page.js)
