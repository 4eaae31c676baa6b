/* Allocates and then asks for a new user namespace, which the kernel refuses with EINVAL to
 * any process that has a second thread. A preloaded tool must not have a thread of its own
 * running at that moment. */
#include "host.h"

#include <sched.h>

int main(void)
{
    victim_alloc();
    if (unshare(CLONE_NEWUSER) != 0)
        return report_refusal("a user namespace");
    victim_alloc();
    return report_ok();
}
