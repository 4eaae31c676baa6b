/* Allocates through a plugin linked by lld, whose code segment starts in the middle of a page
 * and at a file offset different from its address. A preloaded tool must still unwind and name
 * the plugin's frames. */
#include "host.h"

int main(void)
{
    void *lib = plugin_load(plugin_path(".so"));
    plugin_call(lib, "plugin_run");
    return report_ok();
}
