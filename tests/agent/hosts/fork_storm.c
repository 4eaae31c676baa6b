/* Forks 150 times while short-lived threads allocate from many call sites; the fork handlers
 * and every child allocate too. A preloaded tool must not leave one of its own locks held
 * across fork. */
#include "host.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>

static atomic_int stop;

/* Returns 1 if the child exits with status 0 within five seconds; a stuck child is killed. */
static int child_succeeds(pid_t pid)
{
    int status;
    if (pid < 0)
        exit(SETUP_FAILED);
    for (int i = 0; i < 5000; i++) {
        if (waitpid(pid, &status, WNOHANG) == pid)
            return status == 0;
        usleep(1000);
    }
    kill(pid, SIGKILL);
    waitpid(pid, &status, 0);
    puts("child hung");
    return 0;
}

#define X4(s) s s s s
#define X256(s) X4(X4(X4(X4(s))))

static void *many_sites(void *arg)
{
    X256(victim_alloc();)
    return NULL;
}

static void *spawner(void *arg)
{
    while (!stop) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, many_sites, NULL) == 0)
            pthread_join(thread, NULL);
    }
    return NULL;
}

int main(void)
{
    pthread_t thread;
    int good = 1;
    pthread_atfork(victim_alloc, victim_alloc, victim_alloc);
    pthread_create(&thread, NULL, spawner, NULL);
    for (int i = 0; i < 150 && good; i++) {
        pid_t pid = fork();
        if (pid == 0) {
            victim_alloc();
            _exit(0);
        }
        good = child_succeeds(pid);
    }
    stop = 1;
    pthread_join(thread, NULL);
    if (!good)
        return 1;
    return report_ok();
}
