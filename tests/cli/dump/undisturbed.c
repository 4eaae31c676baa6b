/* Makes the calls that a stop can break, until there is a file named "stop", and prints "ok" if
 * none failed and no signal was lost. A dump has to hold each of its workers. */
#include "../../agent/dump/programs/scene.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/epoll.h>
#include <sys/sem.h>
#include <sys/socket.h>
#include <time.h>

enum {
    WAIT_MS = 2
};

static const struct timespec wait_time = {.tv_nsec = WAIT_MS * 1000000L};
static atomic_bool is_over;
static atomic_long signals_handled;

static void *in_epoll(void *unused)
{
    int set = epoll_create1(0);
    while (!is_over)
        CHECK(epoll_wait(set, &(struct epoll_event){0}, 1, WAIT_MS) == 0);
    return unused;
}

static void *in_sigtimedwait(void *unused)
{
    sigset_t none;
    sigemptyset(&none);
    while (!is_over)
        CHECK(sigtimedwait(&none, NULL, &wait_time) == -1 && errno == EAGAIN);
    return unused;
}

static void *in_semtimedop(void *unused)
{
    int set = semget(IPC_PRIVATE, 1, 0600);
    while (set >= 0 && !is_over)
        CHECK(semtimedop(set, &(struct sembuf){.sem_op = -1}, 1, &wait_time) == -1 &&
              errno == EAGAIN);
    semctl(set, 0, IPC_RMID);
    return unused;
}

static void *in_recv(void *unused)
{
    int pair[2];
    struct timeval limit = {.tv_usec = WAIT_MS * 1000L};
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    CHECK(setsockopt(pair[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) == 0);
    while (!is_over)
        CHECK(recv(pair[0], &(char){0}, 1, 0) == -1 && errno == EAGAIN);
    return unused;
}

static void *in_sleeps(void *unused)
{
    while (!is_over)
        CHECK(nanosleep(&wait_time, NULL) == 0 && poll(NULL, 0, WAIT_MS) == 0);
    return unused;
}

static _Thread_local volatile sig_atomic_t is_woken;
static atomic_long wakings;

static void note_waking(int signal)
{
    is_woken = true;
}

static void *wake_often(void *sleeper)
{
    for (long sent = 1; !is_over; sent++) {
        pthread_kill((pthread_t)sleeper, SIGUSR1);
        while (wakings < sent)
            usleep(500);
    }
    return NULL;
}

/* Its own signals must still end its waits, also one that comes while it is held. */
static void *in_epoll_for_signals(void *unused)
{
    sigset_t own, others;
    sigemptyset(&own);
    sigaddset(&own, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &own, &others);
    signal(SIGUSR1, note_waking);
    pthread_t waker = start_thread("waker", wake_often, (void *)pthread_self());
    for (int set = epoll_create1(0); pthread_tryjoin_np(waker, NULL) != 0;) {
        is_woken = false;
        int count = epoll_pwait(set, &(struct epoll_event){0}, 1, 100, &others);
        CHECK(is_woken ? count == -1 && errno == EINTR : count == 0);
        wakings += is_woken;
    }
    return unused;
}

static void count_signal(int signal)
{
    signals_handled++;
}

/* A hold often finds this thread just as it gets a signal. */
static void *send_signals(void *unused)
{
    for (long sent = 1; !is_over; sent++) {
        CHECK(raise(SIGRTMIN) == 0 && signals_handled == sent);
        if (sent % 200 == 0)
            usleep(1000);
    }
    return unused;
}

int main(void)
{
    void *(*const works[])(void *) = {in_epoll,  in_sigtimedwait, in_semtimedop,       in_recv,
                                      in_sleeps, send_signals,    in_epoll_for_signals};
    pthread_t threads[sizeof works / sizeof *works];
    signal(SIGRTMIN, count_signal);
    for (size_t i = 0; i < sizeof works / sizeof *works; i++)
        threads[i] = start_thread("worker", run_behind_register, (void *)works[i]);
    say_ready();
    while (access("stop", F_OK) != 0)
        CHECK(usleep(10000) == 0);
    is_over = true;
    for (size_t i = 0; i < sizeof works / sizeof *works; i++)
        pthread_join(threads[i], NULL);
    puts("ok");
    return 0;
}
