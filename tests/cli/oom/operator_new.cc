// Copes with a failure of each form of new, and crashes unless it is told of one properly.
#include <cstdio>
#include <new>

static char *volatile kept;

static void throwing_new()
{
    try {
        kept = new char[64];
        kept[0] = 1;
    } catch (const std::bad_alloc &) {
        std::fclose(std::fopen("caught", "w"));
    }
}

static void nothrow_new()
{
    if (!(kept = new (std::nothrow) char[64]))
        std::fclose(std::fopen("got-null", "w"));
}

static void handled_new()
{
    std::set_new_handler([] { std::fclose(std::fopen("handler-ran", "w")); });
    kept = new char[64];
    kept[0] = 1;
    std::set_new_handler(nullptr);
}

static void uncaught_new()
{
    kept = new char[64];
}

int main()
{
    throwing_new();
    nothrow_new();
    handled_new();
    uncaught_new();
}
