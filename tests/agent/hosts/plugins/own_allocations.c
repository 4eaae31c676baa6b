/* A plugin that calls malloc itself, as it is loaded and later. */
#include "../host.h"

__attribute__((constructor)) static void on_load(void)
{
    victim_alloc();
    NO_TAIL_CALL();
}

void plugin_run(void)
{
    victim_alloc();
    NO_TAIL_CALL();
}
