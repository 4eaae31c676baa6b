/* Gives back a block through each form of operator delete, and keeps one of 123 bytes. */
#include <new>

static void *kept;

extern "C" void at_kept()
{
    kept = new char[123];
}

extern "C" void at_early()
{
    const std::align_val_t wide{64};
    operator delete(operator new(64));
    operator delete[](operator new[](64));
    operator delete(operator new(64, std::nothrow), std::nothrow);
    operator delete[](operator new[](64, std::nothrow), std::nothrow);
    operator delete(operator new(64, wide), wide);
    operator delete[](operator new[](64, wide), wide);
    operator delete(operator new(64, wide, std::nothrow), wide, std::nothrow);
    operator delete[](operator new[](64, wide, std::nothrow), wide, std::nothrow);
#ifdef __cpp_sized_deallocation
    operator delete(operator new(64), 64);
    operator delete[](operator new[](64), 64);
    operator delete(operator new(64, wide), 64, wide);
    operator delete[](operator new[](64, wide), 64, wide);
#endif
}

int main()
{
    at_early();
    at_kept();
}
