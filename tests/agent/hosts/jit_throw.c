/* A plugin generates code, describes it with __register_frame, allocates below it and throws
 * an exception through it. A preloaded tool must not hide the registered frames from the
 * exception, nor deadlock on the allocation libgcc makes while searching them. */
#include "host.h"

int main(void)
{
    void *lib = plugin_load(plugin_path(".so"));
    if (plugin_call(lib, "plugin_run") != 7)
        return 1;
    return report_ok();
}
