/* Strips versions and compilers' suffixes from names. */
#include "readable_name.h"

#include "demangle.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

size_t name_length_without_version(const char *name)
{
    /* A JIT's names may hold any character, but a version has only these. */
    static const char version_characters[] = "@._0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
                                             "abcdefghijklmnopqrstuvwxyz";
    const char *mark = strchr(name, '@');
    bool has_version = mark && mark != name && !mark[strspn(mark, version_characters)];
    return has_version ? (size_t)(mark - name) : strlen(name);
}

static size_t without_suffix(const char *name, size_t length, const char *suffix)
{
    size_t size = strlen(suffix);
    return length > size && memcmp(name + length - size, suffix, size) == 0 ? length - size
                                                                            : length;
}

static size_t without_one_clone(const char *name, size_t length)
{
    /* gcc's and clang's. Other words after a dot belong to the name, as in Go and Java. */
    static const char *const numbered[] = {
        ".constprop.",  ".isra.", ".part.",   ".cold.",        ".lto_priv.",
        ".localalias.", ".llvm.", ".__uniq.", ".specialized.",
    };
    size_t number = length;
    while (number > 0 && name[number - 1] >= '0' && name[number - 1] <= '9')
        number--;
    if (number == length)
        return without_suffix(name, without_suffix(name, length, ".cold"), ".localalias");
    for (size_t i = 0; i < sizeof numbered / sizeof *numbered; i++) {
        size_t rest = without_suffix(name, number, numbered[i]);
        if (rest < number)
            return rest;
    }
    return length;
}

size_t name_length_without_clones(const char *name, size_t length)
{
    for (size_t shorter; (shorter = without_one_clone(name, length)) < length;)
        length = shorter;
    return length;
}

char *name_demangle(const char *name, size_t length)
{
    char *copy = strndup(name, length);
    char *demangled = copy ? demangle(copy) : NULL;
    if (!demangled)
        return copy;
    free(copy);
    return demangled;
}

char *name_of_function(const char *symbol)
{
    return name_demangle(symbol,
                         name_length_without_clones(symbol, name_length_without_version(symbol)));
}
