/* Allocates while the loader holds its lock. */
#include "../host.h"

__attribute__((constructor, destructor)) static void on_load_and_unload(void)
{
    victim_alloc();
    NO_TAIL_CALL();
}
