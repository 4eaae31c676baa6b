/* Turns the names in symbol tables into the ones in the source. */
#pragma once

#include <stddef.h>

/* The length of a symbol's name without its version, as in "fopen@@GLIBC_2.2.5". */
size_t name_length_without_version(const char *name);

/* The length without the suffixes that mark a compiler's copies and parts of a function, as in
 * "parse.isra.0.cold". */
size_t name_length_without_clones(const char *name, size_t length);

/* A copy of the first `length` bytes, demangled if they are a C++ or Rust name. The caller frees
 * it. Null if memory has run out. */
char *name_demangle(const char *name, size_t length);

/* All three steps at once. */
char *name_of_function(const char *symbol);
