/* Confines itself to an empty directory and then allocates on a new thread. A preloaded tool
 * must carry on when neither /proc nor any library can be opened. */
#include "host.h"

#include <pthread.h>
#include <sched.h>

static void *worker(void *arg)
{
    victim_alloc();
    return NULL;
}

int main(void)
{
    char dir[4200];
    pthread_t thread;
    snprintf(dir, sizeof dir, "%s/jailXXXXXX", temp_root());
    if (!mkdtemp(dir) || chdir(dir) || rmdir(dir))
        return SETUP_FAILED;
    if (chroot(".") && (unshare(CLONE_NEWUSER) || chroot(".")))
        return report_refusal("chroot");
    pthread_create(&thread, NULL, worker, NULL);
    pthread_join(thread, NULL);
    return report_ok();
}
