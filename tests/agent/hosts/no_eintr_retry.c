/* Installs no handlers, so its threads wait in poll, epoll_wait and nanosleep without
 * retrying; with VICTIM_SEND_QUIT set it sends itself SIGQUIT meanwhile. A preloaded tool that
 * dumps stacks must not make those waits fail with EINTR. */
#include "host.h"

#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/epoll.h>
#include <time.h>

static void *waiter(void *arg)
{
    struct epoll_event event;
    const long ms = 600 * strtol(getenv("TIME_SCALE") ?: "1", NULL, 10);
    victim_alloc();
    switch ((long)arg) {
    case 0:
        return poll(NULL, 0, (int)ms) ? "poll" : NULL;
    case 1:
        return epoll_wait(epoll_create1(0), &event, 1, (int)ms) ? "epoll_wait" : NULL;
    default:
        return nanosleep(&(struct timespec){ms / 1000, ms % 1000 * 1000000}, NULL) ? "nanosleep"
                                                                                   : NULL;
    }
}

int main(void)
{
    pthread_t thread[3];
    int failed = 0;
    for (long i = 0; i < 3; i++)
        pthread_create(&thread[i], NULL, waiter, (void *)i);
    usleep(200 * 1000);
    if (getenv("VICTIM_SEND_QUIT"))
        kill(getpid(), SIGQUIT);
    for (int i = 0; i < 3; i++) {
        void *name;
        pthread_join(thread[i], &name);
        if (name)
            failed = printf("%s was interrupted\n", (char *)name);
    }
    if (failed)
        return 1;
    return report_ok();
}
