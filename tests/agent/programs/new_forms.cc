/* Uses each form of operator new, and prints how each one ended. With an argument it first installs
 * a new-handler. */
#include <cstdio>
#include <new>

struct Plain {
    char bytes[301];
};

struct alignas(64) Wide {
    char bytes[320];
};

static void *volatile kept;

static bool keep(void *object)
{
    kept = object;
    return object != nullptr;
}

#define USES(name, expression)                                                                     \
    extern "C" __attribute__((noinline)) void uses_##name()                                        \
    {                                                                                              \
        try {                                                                                      \
            std::puts(keep(expression) ? #name " ok" : #name " null");                             \
        } catch (const std::bad_alloc &) {                                                         \
            std::puts(#name " bad_alloc");                                                         \
        }                                                                                          \
    }

USES(new, new Plain)
USES(array_new, new Plain[2])
USES(aligned_new, new Wide)
USES(nothrow_new, new (std::nothrow) Plain)

int main(int argc, char **)
{
    if (argc > 1)
        std::set_new_handler([] { std::puts("handler"); });
    uses_new();
    uses_array_new();
    uses_aligned_new();
    uses_nothrow_new();
}
