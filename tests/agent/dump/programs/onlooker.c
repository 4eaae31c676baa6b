/* A program that looks for signs of the agent in its signals, threads and descriptors. */
#include "scene.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/wait.h>

static void do_nothing(int signal)
{
}

static void *print_signal_stack(void *unused)
{
    stack_t stack;
    CHECK(sigaltstack(NULL, &stack) == 0);
    printf("stack %p %d\n", stack.ss_sp, stack.ss_flags);
    return unused;
}

/* Its output is compared with that of a run without the agent. */
static void prints_dispositions(void)
{
    for (int number = 1; number < SIGRTMIN - 2; number++) {
        struct sigaction action;
        CHECK(sigaction(number, NULL, &action) == 0);
        printf("%d: %p %#x", number, (void *)action.sa_handler, (unsigned)action.sa_flags);
        sighandler_t first = signal(number, do_nothing);
        printf(" %p %d", (void *)first, sysv_signal(number, first) == do_nothing);
        printf(" %p\n", (void *)signal(number, first));
    }
    print_signal_stack(NULL);
    pthread_join(start_thread("other", print_signal_stack, NULL), NULL);
}

static void restores_the_old_action(void)
{
    struct sigaction old;
    sigaction(SIGQUIT, &(struct sigaction){.sa_handler = SIG_IGN}, &old);
    raise(SIGQUIT);
    sigaction(SIGQUIT, &old, NULL);
    raise(SIGQUIT);
}

static void clean_up_and_die(int number)
{
    signal(number, SIG_DFL);
    raise(number);
}

static void dies_after_its_handler(void)
{
    signal(SIGQUIT, clean_up_and_die);
    raise(SIGQUIT);
}

static void expect_success(pid_t child)
{
    int status;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

/* Started with SIGQUIT ignored. The shells have no agent. */
static void passes_on_an_ignored_signal(void)
{
    char *const argv[] = {"/bin/sh", "-c", "kill -QUIT $$", NULL};
    unsetenv("LD_PRELOAD");
    pid_t child = fork();
    if (child == 0)
        execlp("sh", argv[0], argv[1], argv[2], NULL);
    expect_success(child);
    CHECK(posix_spawn(&child, argv[0], NULL, NULL, argv, environ) == 0);
    expect_success(child);
    CHECK(system(argv[2]) == 0);
    CHECK(pclose(popen(argv[2], "r")) == 0);
    CHECK(execv("/missing", argv) == -1 && errno == ENOENT);
    raise(SIGQUIT);
}

static pthread_t main_thread;
static atomic_bool sent;

static void *send_signal(void *unused)
{
    pthread_kill(main_thread, SIGQUIT);
    return unused;
}

/* Returns while the dump is under way. */
static void begin_dump(void)
{
    main_thread = pthread_self();
    pthread_join(start_thread("sender", send_signal, NULL), NULL);
}

static void exits_during_a_dump(void)
{
    begin_dump();
}

static void execs_during_a_dump(void)
{
    begin_dump();
    execle("/bin/echo", "echo", "ok", NULL, (char *[]){NULL});
    CHECK(!"exec failed");
}

static void unshares_during_a_dump(void)
{
    pid_t child = fork();
    if (child == 0) {
        raise(SIGQUIT);
        _exit(unshare(CLONE_NEWUSER) != 0 && errno == EINVAL);
    }
    expect_success(child);
}

static void *send_many_signals(void *unused)
{
    for (int i = 0; i < 100; i++) {
        pthread_kill(main_thread, SIGQUIT);
        usleep(500);
    }
    sent = 1;
    return unused;
}

static void during_many_dumps(void (*step)(void))
{
    main_thread = pthread_self();
    pthread_t sender = start_thread("sender", send_many_signals, NULL);
    while (!sent)
        step();
    pthread_join(sender, NULL);
}

static void open_lowest(void)
{
    CHECK(open("/dev/null", O_RDONLY) == 3 && close(3) == 0);
}

static void opens_files_during_dumps(void)
{
    closefrom(3);
    during_many_dumps(open_lowest);
}

static void fork_and_dump(void)
{
    pid_t child = fork();
    if (child == 0)
        _exit(raise(SIGQUIT));
    expect_success(child);
}

static void forks_during_dumps(void)
{
    during_many_dumps(fork_and_dump);
}

static void set_user(void)
{
    CHECK(setuid(getuid()) == 0);
}

/* libc signals every thread for it, with the signal that the dump also uses. */
static void sets_its_user_during_dumps(void)
{
    during_many_dumps(set_user);
}

static void note_cleanup(void *done)
{
    *(bool *)done = true;
}

/* alloca gives it a frame pointer, so each dump has to interrupt its sleep. */
static void *sleep_until_cancelled(void *done)
{
    volatile char *pad = __builtin_alloca((size_t)sent + 1);
    pad[0] = 0;
    pthread_cleanup_push(note_cleanup, done);
    sleep(600);
    pthread_cleanup_pop(0);
    return NULL;
}

static void cancel_sleeper(void)
{
    bool done = false;
    pthread_t sleeper = start_thread("sleeper", sleep_until_cancelled, &done);
    usleep(2000);
    CHECK(pthread_cancel(sleeper) == 0 && pthread_join(sleeper, NULL) == 0 && done);
}

static void cancels_threads_during_dumps(void)
{
    during_many_dumps(cancel_sleeper);
}

SCENES(SCENE(cancels_threads_during_dumps), SCENE(prints_dispositions),
       SCENE(restores_the_old_action), SCENE(dies_after_its_handler),
       SCENE(passes_on_an_ignored_signal), SCENE(exits_during_a_dump), SCENE(execs_during_a_dump),
       SCENE(unshares_during_a_dump), SCENE(opens_files_during_dumps), SCENE(forks_during_dumps),
       SCENE(sets_its_user_during_dumps))
