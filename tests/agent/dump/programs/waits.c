/* Waits that must neither fail nor change under a stream of dumps. Each scene's wait runs on the
 * thread that takes the signals, and on one that has to read itself. */
#include "scene.h"

#include <errno.h>
#include <fenv.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>

enum {
    WAIT_MS = 60,
    /* A socket's timeout starts again, so its wait ends only when the dumps do. */
    FEW_DUMPS = 5,
};

static const struct timespec wait_time = {.tv_nsec = WAIT_MS * 1000000L};
static atomic_int waiting, sent;

static double now_ms(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static void *repeat_wait(void *wait)
{
    sigset_t before = {0}, after = {0};
    fesetround(FE_UPWARD);
    pthread_sigmask(SIG_BLOCK, NULL, &before);
    do {
        double start = now_ms();
        CHECK(((bool (*)(void))wait)());
        CHECK(now_ms() - start >= WAIT_MS - 10); /* a socket's timeout counts in ticks */
    } while (sent < FEW_DUMPS);
    pthread_sigmask(SIG_BLOCK, NULL, &after);
    CHECK(memcmp(&before, &after, sizeof before) == 0 && fegetround() == FE_UPWARD);
    waiting--;
    return NULL;
}

/* The dump must signal it. */
static void *check_wait(void *wait)
{
    return call_behind_register(repeat_wait, wait);
}

static pthread_t main_thread;
static bool endless_dumps;

static void *send_signals(void *unused)
{
    for (; waiting && (endless_dumps || sent < FEW_DUMPS); sent++) {
        usleep(3000);
        pthread_kill(main_thread, SIGQUIT);
    }
    return unused;
}

static void play(bool (*wait)(void), bool endless)
{
    main_thread = pthread_self();
    endless_dumps = endless;
    waiting = 2;
    pthread_t other = start_thread("other", check_wait, (void *)wait);
    pthread_t sender = start_thread("sender", send_signals, NULL);
    check_wait((void *)wait);
    pthread_join(other, NULL);
    pthread_join(sender, NULL);
}

#define WAIT(name, ends_during_dumps)                                                              \
    static bool wait_##name(void);                                                                 \
    static void name(void)                                                                         \
    {                                                                                              \
        play(wait_##name, ends_during_dumps);                                                      \
    }                                                                                              \
    static bool wait_##name(void)

static struct timespec deadline_on(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    time.tv_nsec += wait_time.tv_nsec;
    time.tv_sec += time.tv_nsec / 1000000000;
    time.tv_nsec %= 1000000000;
    return time;
}

WAIT(in_poll, true)
{
    return poll(&(struct pollfd){.fd = -1}, 1, WAIT_MS) == 0;
}

WAIT(in_ppoll, true)
{
    sigset_t none;
    sigemptyset(&none);
    return ppoll(&(struct pollfd){.fd = -1}, 1, &wait_time, &none) == 0;
}

WAIT(in_select, true)
{
    return select(0, NULL, NULL, NULL, &(struct timeval){.tv_usec = WAIT_MS * 1000L}) == 0;
}

WAIT(in_nanosleep, true)
{
    return nanosleep(&wait_time, NULL) == 0;
}

WAIT(in_syscall_function, true)
{
    return syscall(SYS_nanosleep, &wait_time, NULL) == 0;
}

WAIT(in_absolute_sleep, true)
{
    struct timespec deadline = deadline_on(CLOCK_MONOTONIC);
    return clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &deadline, NULL) == 0;
}

WAIT(in_sem_timedwait, true)
{
    sem_t never;
    sem_init(&never, 0, 0);
    struct timespec deadline = deadline_on(CLOCK_REALTIME);
    return sem_timedwait(&never, &deadline) == -1 && errno == ETIMEDOUT;
}

WAIT(in_epoll_wait, true)
{
    struct epoll_event event;
    int set = epoll_create1(0);
    for (int round = 0; round < 2; round++) {
        double start = now_ms();
        CHECK(epoll_wait(set, &event, 1, WAIT_MS) == 0 && now_ms() - start >= WAIT_MS);
    }
    return true;
}

WAIT(in_sigtimedwait, true)
{
    sigset_t none;
    sigemptyset(&none);
    return sigtimedwait(&none, NULL, &wait_time) == -1 && errno == EAGAIN;
}

static int socket_with_timeout(void)
{
    int pair[2];
    struct timeval limit = {.tv_usec = WAIT_MS * 1000L};
    CHECK(socketpair(AF_UNIX, SOCK_STREAM, 0, pair) == 0);
    CHECK(setsockopt(pair[0], SOL_SOCKET, SO_RCVTIMEO, &limit, sizeof limit) == 0);
    return pair[0];
}

WAIT(in_recv, false)
{
    char byte;
    return recv(socket_with_timeout(), &byte, 1, 0) == -1 && errno == EAGAIN;
}

WAIT(in_read, false)
{
    char byte;
    return read(socket_with_timeout(), &byte, 1) == -1 && errno == EAGAIN;
}

static void do_nothing(int signal)
{
}

/* The program's own signal must still end a wait that a dump has interrupted before. */
static void own_signal_still_interrupts(void)
{
    signal(SIGALRM, do_nothing);
    main_thread = pthread_self();
    endless_dumps = true;
    waiting = 1;
    sigset_t alarm_only;
    sigemptyset(&alarm_only);
    sigaddset(&alarm_only, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &alarm_only, NULL);
    pthread_t sender = start_thread("sender", send_signals, NULL);

    sigset_t none;
    sigemptyset(&none);
    for (int round = 0; round < 20; round++) {
        setitimer(ITIMER_REAL, &(struct itimerval){.it_value.tv_usec = 5000}, NULL);
        CHECK(sigsuspend(&none) == -1 && errno == EINTR);
    }
    waiting = 0;
    pthread_join(sender, NULL);
}

SCENES(SCENE(in_poll), SCENE(in_ppoll), SCENE(in_select), SCENE(in_nanosleep),
       SCENE(in_syscall_function), SCENE(in_absolute_sleep), SCENE(in_sem_timedwait),
       SCENE(in_epoll_wait), SCENE(in_sigtimedwait), SCENE(in_recv), SCENE(in_read),
       SCENE(own_signal_still_interrupts))
