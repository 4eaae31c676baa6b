/* C++ goes to the compiler's own runtime, which spells names as gdb and c++filt do. Rust's newer
 * scheme goes to LLVM. Its older one is C++'s, with escapes inside and a hash at the end. */
#include "demangle.h"

#include <cstdlib>
#include <cstring>
#include <cxxabi.h>
#include <llvm/Demangle/Demangle.h>
#include <new>
#include <string>

static constexpr size_t HASH_DIGITS = 16, HASH_LENGTH = sizeof "::h" - 1 + HASH_DIGITS;

static bool ends_with_rust_hash(const char *name, size_t length)
{
    return length > HASH_LENGTH && strncmp(name + length - HASH_LENGTH, "::h", 3) == 0 &&
           strspn(name + length - HASH_DIGITS, "0123456789abcdef") == HASH_DIGITS;
}

/* Passes over one character or escape of an older Rust name, and returns what it stands for. */
static char read_rust_character(const char **next)
{
    static const char *const escapes[] = {"$SP$@", "$BP$*", "$RF$&", "$LT$<",
                                          "$GT$>", "$LP$(", "$RP$)", "$C$,"};
    for (const char *escape : escapes) {
        size_t length = strlen(escape) - 1;
        if (strncmp(*next, escape, length) == 0)
            return *next += length, escape[length];
    }
    char *end = nullptr;
    unsigned long code = strncmp(*next, "$u", 2) == 0 ? strtoul(*next + 2, &end, 16) : 0;
    if (code >= ' ' && code <= '~' && *end == '$')
        return *next = end + 1, static_cast<char>(code);
    return *(*next)++;
}

/* In place, since the result is never longer. */
static void unescape_rust(char *name)
{
    char *out = name;
    for (const char *next = name; *next;) {
        /* A part of the path that would begin with an escape has an underscore before it. */
        if (strncmp(next, "_$", 2) == 0 && (next == name || out[-1] == ':'))
            next++;
        if (strncmp(next, "..", 2) == 0)
            out = static_cast<char *>(mempcpy(out, "::", 2)), next += 2;
        else
            *out++ = read_rust_character(&next);
    }
    *out = '\0';
}

char *demangle(const char *symbol)
try {
    if (strncmp(symbol, "_R", 2) == 0) {
        std::string bare(symbol, strcspn(symbol, ".")), rust; /* a dot starts a tool's suffix */
        return llvm::nonMicrosoftDemangle(bare.c_str(), rust) ? strdup(rust.c_str()) : nullptr;
    }
    char *name =
        symbol[0] == '_' ? abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr) : nullptr;
    if (name && ends_with_rust_hash(name, strlen(name))) {
        name[strlen(name) - HASH_LENGTH] = '\0';
        unescape_rust(name);
    }
    return name;
} catch (const std::bad_alloc &) {
    return nullptr;
}
