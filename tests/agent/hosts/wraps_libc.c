/* Exports functions of its own in place of libc's, which work only once its constructor has run. A
 * preloaded tool must call none of them, neither at start-up nor from inside malloc. */
#include "host.h"

#include <link.h>
#include <string.h>

static volatile int calls;

#define WRAP(result, name, parameters, ...)                                                        \
    static __typeof__(name) *real_##name;                                                          \
    result name parameters                                                                         \
    {                                                                                              \
        calls++;                                                                                   \
        return real_##name(__VA_ARGS__);                                                           \
    }

typedef int module_visitor(struct dl_phdr_info *, size_t, void *);

WRAP(void *, memcpy, (void *to, const void *from, size_t size), to, from, size)
WRAP(void *, memset, (void *to, int byte, size_t size), to, byte, size)
WRAP(size_t, strlen, (const char *text), text)
WRAP(int, strcmp, (const char *one, const char *other), one, other)
WRAP(int, dl_iterate_phdr, (module_visitor * visit, void *context), visit, context)

__attribute__((constructor)) static void find_real_functions(void)
{
    real_memcpy = dlsym(RTLD_NEXT, "memcpy");
    real_memset = dlsym(RTLD_NEXT, "memset");
    real_strlen = dlsym(RTLD_NEXT, "strlen");
    real_strcmp = dlsym(RTLD_NEXT, "strcmp");
    real_dl_iterate_phdr = dlsym(RTLD_NEXT, "dl_iterate_phdr");
}

int main(void)
{
    victim_alloc();
    return calls ? EXIT_FAILURE : report_ok();
}
