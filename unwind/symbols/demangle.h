/* Demangles the names of C++ and Rust. */
#pragma once

#ifdef __cplusplus
extern "C" {
#endif

/* The name as its source spells it, from malloc; or null if it is not a mangled one. */
char *demangle(const char *symbol);

#ifdef __cplusplus
}
#endif
