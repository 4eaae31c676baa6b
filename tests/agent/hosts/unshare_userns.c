/* Allocates and then asks for a new user namespace, which the kernel refuses with EINVAL to
 * any process that has a second thread. A preloaded tool must not have a thread of its own
 * running at that moment. */
#include "host.h"

#include <sched.h>

int main(void)
{
    victim_alloc();
    /* Other errors mean that this system forbids user namespaces, whatever the thread count. */
    if (unshare(CLONE_NEWUSER) && errno == EINVAL) {
        puts("unshare failed with EINVAL");
        return 1;
    }
    victim_alloc();
    return report_ok();
}
