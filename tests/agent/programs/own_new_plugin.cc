/* A plugin that brings its own operator new. */
#include <cstdio>
#include <cstdlib>

static int calls;

__attribute__((noinline)) void *operator new(std::size_t size)
{
    calls++;
    return std::malloc(size);
}

__attribute__((noinline)) void operator delete(void *block) noexcept
{
    std::free(block);
}

extern "C" void plugin_run()
{
    void *volatile block = operator new(4242);
    operator delete(block);
    std::printf("own new: %d\n", calls);
}
