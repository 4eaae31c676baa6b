/* The first argument of a system call that a real signal has made fail. */
#include "unit.h"

#include "agent/dump/signals/call_note.h"
#include "lost_register.h"
#include "runtime/adapters/interpose.h"
#include "unwind/base/system_call.h"

#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <unistd.h>

#define NOT_FOUND UINTPTR_MAX

THREAD_LOCAL struct call_note call_note;

void *interposer_resolve(struct interposer *interposer)
{
    return dlsym(RTLD_NEXT, interposer->name);
}

static volatile uintptr_t found;

static void find(int signal, siginfo_t *info, void *context)
{
    const mcontext_t *saved = &((ucontext_t *)context)->uc_mcontext;
    uintptr_t argument;
    if (-saved->regs[0] == EINTR) {
        found = first_argument_find(saved, &argument) ? argument : NOT_FOUND;
        setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
    }
}

/* The signal comes again and again, until one has ended the wait. */
#define FOUND_IN(wait)                                                                             \
    (found = 0, setitimer(ITIMER_REAL, &(struct itimerval){{0, 5000}, {0, 5000}}, NULL),           \
     (void)!(wait), found)

static void the_functions_of_libc_leave_it_in_a_note(void **state)
{
    int pair[2], set = epoll_create1(0);
    assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, pair), 0);
    struct pollfd silent = {.fd = pair[1], .events = POLLIN};
    assert_int_equal(FOUND_IN(poll(&silent, 1, -1)), (uintptr_t)&silent);
    assert_int_equal((int)FOUND_IN(select(3, NULL, NULL, NULL, NULL)), 3);
    assert_int_equal((int)FOUND_IN(epoll_wait(set, &(struct epoll_event){0}, 1, -1)), set);
    assert_int_equal((int)FOUND_IN(read(pair[1], &(char){0}, 1)), pair[1]);
    assert_int_equal((int)FOUND_IN(recv(pair[0], &(char){0}, 1, 0)), pair[0]);

    sigset_t none;
    sigemptyset(&none);
    assert_int_equal(FOUND_IN(sigsuspend(&none)), (uintptr_t)&none);
    sem_t never;
    sem_init(&never, 0, 0);
    struct timespec far = {.tv_sec = INT64_C(1) << 32};
    assert_int_equal(FOUND_IN(sem_timedwait(&never, &far)), (uintptr_t)&never);
}

__attribute__((noinline)) static long poll_without_libc(struct pollfd *descriptor)
{
    return system_call(SYS_ppoll, descriptor, 1);
}

static void the_note_of_an_earlier_call_is_not_taken(void **state)
{
    struct pollfd first = {.fd = -1}, second = {.fd = -1};
    assert_int_equal(poll(&first, 1, 0), 0);
    assert_int_equal(FOUND_IN(poll_without_libc(&second)), NOT_FOUND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_functions_of_libc_leave_it_in_a_note),
        cmocka_unit_test(the_note_of_an_earlier_call_is_not_taken),
    };
    sigaction(SIGALRM, &(struct sigaction){.sa_sigaction = find, .sa_flags = SA_SIGINFO}, NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
