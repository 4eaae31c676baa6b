/* Calls back into its host, two frames deep. */
#include "../host.h"

OWN_FRAME static void plugin_inner(void (*callback)(void))
{
    callback();
    NO_TAIL_CALL();
}

int plugin_run(void (*callback)(void))
{
    plugin_inner(callback);
    return 0;
}
