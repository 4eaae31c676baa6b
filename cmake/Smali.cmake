# shake_assemble_dex(OUTPUT SOURCE...): assembles smali files into one DEX file in the build folder.
function(shake_assemble_dex output)
  list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/ OUTPUT_VARIABLE sources)
  # smali exits with 0 after a syntax error, but writes no file.
  add_custom_command(OUTPUT ${output}
    COMMAND ${CMAKE_COMMAND} -E rm -f ${output}
    COMMAND smali assemble --api 28 --jobs 1 --output ${output} ${sources}
    COMMAND test -f ${output}
    DEPENDS ${sources} VERBATIM)
endfunction()
