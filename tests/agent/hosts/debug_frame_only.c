/* Allocates through a plugin whose only unwind table is .debug_frame, which the loader does
 * not map. A preloaded tool must read it from the file and unwind back to main. */
#include "host.h"

int main(void)
{
    void *lib = plugin_load(plugin_path(".so"));
    plugin_call(lib, "plugin_run");
    return report_ok();
}
