shake_sources(sources . html)
shake_component(shake_report ${sources})
target_link_libraries(shake_report PUBLIC shake_results PRIVATE PkgConfig::ZLIB)

# embed_page_files(SYMBOL FILE...): makes the files of page/, one after another, the string SYMBOL.
function(embed_page_files symbol)
  foreach(file ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${file})
    file(READ page/${file} hex HEX)
    string(APPEND all_hex ${hex} 0a)
  endforeach()
  string(REGEX REPLACE "(..)" "\\\\x\\1" escaped "${all_hex}")
  file(CONFIGURE OUTPUT ${symbol}.c CONTENT "const char @symbol@[] = \"@escaped@\";\n" @ONLY)
  target_sources(shake_report PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.c)
endfunction()

embed_page_files(page_css page.css)
embed_page_files(page_sites_html sites.html)
# Each script uses only those before it.
embed_page_files(page_js elements.js address.js site_data.js call_tree.js selection.js
  flame_graph.js site_details.js site_table.js reading.js page.js)
