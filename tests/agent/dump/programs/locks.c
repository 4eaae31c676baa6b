/* Threads that wait for mutexes. */
#include "scene.h"

#include <signal.h>
#include <time.h>

static pthread_mutex_t forks[3];
static pthread_barrier_t seated;
static size_t diners;

static inline __attribute__((always_inline)) void reach_for(pthread_mutex_t *fork)
{
    pthread_mutex_lock(fork); /* the inlined wait */
    NO_TAIL_CALL();
}

FRAME static void *dine(void *argument)
{
    size_t seat = (size_t)argument;
    pthread_mutex_lock(&forks[seat]);
    pthread_barrier_wait(&seated);
    reach_for(&forks[(seat + 1) % diners]); /* its caller */
    return NULL;
}

FRAME static void *idle(void *unused)
{
    wait_for_ever();
    return unused;
}

FRAME static void *idle_without_signals(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    wait_for_ever();
    return unused;
}

FRAME static void *onlooker(void *unused)
{
    pthread_mutex_lock(&forks[0]);
    return unused;
}

static pthread_t seat_diners(size_t count)
{
    static const char *const names[] = {"diner-0", "diner-1", "diner-2"};
    pthread_t last = 0;
    diners = count;
    pthread_barrier_init(&seated, NULL, (unsigned)count + 1);
    for (size_t seat = 0; seat < count; seat++)
        last = start_thread(names[seat], dine, (void *)seat);
    pthread_barrier_wait(&seated);
    return last;
}

static void deadlock(void)
{
    pthread_t diner = seat_diners(2);
    start_thread("idle-a", idle, NULL);
    start_thread("deaf", idle_without_signals, NULL);
    start_thread("idle-b", idle, NULL);
    start_thread("onlooker", onlooker, NULL);
    start_thread("a\"b)\n\x1b\xff", idle, NULL);
    say_ready();
    pthread_join(diner, NULL);
}

static void deadlock_of_other_kinds(void)
{
    pthread_mutexattr_t kinds[3];
    for (size_t i = 0; i < 3; i++)
        pthread_mutexattr_init(&kinds[i]);
    pthread_mutexattr_settype(&kinds[0], PTHREAD_MUTEX_RECURSIVE);
    pthread_mutexattr_setrobust(&kinds[1], PTHREAD_MUTEX_ROBUST);
    pthread_mutexattr_setprotocol(&kinds[2], PTHREAD_PRIO_INHERIT);
    for (size_t i = 0; i < 3; i++)
        pthread_mutex_init(&forks[i], &kinds[i]);
    seat_diners(3);
    say_ready();
    wait_for_ever();
}

static void locks_twice(void)
{
    pthread_mutex_lock(&forks[0]);
    say_ready();
    pthread_mutex_lock(&forks[0]);
}

static void locks_twice_with_a_limit(void)
{
    pthread_mutex_lock(&forks[0]);
    say_ready();
    pthread_mutex_timedlock(&forks[0], &(struct timespec){.tv_sec = time(NULL) + 600});
}

FRAME static void *await_condition(void *unused)
{
    static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    pthread_mutex_lock(&forks[1]);
    pthread_cond_wait(&never, &forks[1]);
    return unused;
}

FRAME static void *write_to_stderr(void *unused)
{
    flockfile(stderr);
    return unused;
}

FRAME static void *lock_for_writing(void *lock)
{
    pthread_rwlock_wrlock(lock);
    return NULL;
}

static void waits_for_other_things(void)
{
    static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
    pthread_rwlock_rdlock(&lock);
    flockfile(stderr);
    start_thread("condition", await_condition, NULL);
    start_thread("stream", write_to_stderr, NULL);
    start_thread("rwlock", lock_for_writing, &lock);
    say_ready();
    wait_for_ever();
}

SCENES(SCENE(deadlock), SCENE(deadlock_of_other_kinds), SCENE(locks_twice),
       SCENE(locks_twice_with_a_limit), SCENE(waits_for_other_things))
