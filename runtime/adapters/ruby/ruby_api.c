/* Finds libruby's functions, and the layout of its version. */
#include "ruby_api.h"

#include "unwind/space/space.h"

#include <fnmatch.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

struct ruby_api ruby;

enum {
    LOCK = sizeof(pthread_mutex_t) /* it depends on the processor */
};

/* In the order of struct ruby_layout. */
/* clang-format off */
static const struct ruby_layout layouts[] = {
    {3, 1, 40, 0,  80, 64, 120, true,  true,  "double_heap", 3 << 5, 16,
     LOCK + 224, LOCK + 312, 32,        LOCK + 40},
    {3, 2, 48, 40, 8,  64, 112, false, true,  "expand_heap", 3 << 5, 16,
     LOCK + 176, LOCK + 264, 32,        LOCK + 40},
    {3, 3, 48, 40, 16, 56, 112, false, true,  "expand_heap", 1 << 5, 16,
     LOCK + 304, LOCK + 392, LOCK + 32, LOCK + 48},
    {3, 4, 48, 40, 16, 56, 112, false, false, "expand_heap", 1 << 5, 16,
     LOCK + 304, LOCK + 408, LOCK + 32, LOCK + 48},
    {4, 0, 48, 40, 16, 56, 112, false, false, "expand_heap", 1 << 5, 24,
     LOCK + 320, LOCK + 416, LOCK + 32, LOCK + 56},
};
/* clang-format on */

static const struct ruby_layout *layout_of(const int *version)
{
    for (size_t i = 0; i < sizeof layouts / sizeof *layouts; i++)
        if (layouts[i].major == version[0] && layouts[i].minor == version[1])
            return &layouts[i];
    return NULL;
}

const char *ruby_api_load(const struct module *runtime)
{
    int version[2];
    if (!space_copy_probed(version, (uintptr_t)adapter_symbol(runtime, "ruby_api_version"),
                           sizeof version))
        return "this Ruby does not tell its version (3.1 to 4.0 are supported)";
    ruby.layout = layout_of(version);
    if (!ruby.layout) {
        static char refusal[80];
        snprintf(refusal, sizeof refusal, "Ruby %d.%d is not supported (3.1 to 4.0 are)",
                 version[0], version[1]);
        return refusal;
    }
    ruby.module = runtime;
    ruby.basic_object = adapter_variable(runtime, "rb_cBasicObject");

#define LOAD(result, name, parameters)                                                             \
    ruby.name = adapter_symbol(runtime, #name);                                                    \
    if (!ruby.name)                                                                                \
        return "this Ruby does not export " #name;
    RUBY_FUNCTIONS(LOAD)
#undef LOAD
    return NULL;
}

bool ruby_path_matches(const struct module *module, const char *pattern)
{
    return fnmatch(pattern, module->path, 0) == 0;
}

/* The standard library's extensions lie in lib/ruby/3.1.0/, or in a folder beneath it. */
bool ruby_is_bundled(const struct module *module)
{
    return ruby_path_matches(module, "*/ruby/[0-9].[0-9].0/*") && !strstr(module->path, "/gems/") &&
           !strstr(module->path, "/extensions/");
}
