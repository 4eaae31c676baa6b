/* A host with no C++ runtime of its own loads a C++ plugin that throws, catches and leaves a
 * thread through pthread_exit, allocating in destructors. A preloaded tool must not replace
 * the _Unwind_* functions the plugin binds to. */
#include "host.h"

int main(void)
{
    void *lib = plugin_load(plugin_path(".so"));
    int n = plugin_call(lib, "plugin_run");
    if (n != 2) {
        printf("%d of 2 destructors ran\n", n);
        return 1;
    }
    return report_ok();
}
