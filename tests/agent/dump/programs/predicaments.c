/* Processes that are hard to dump. Each waits until it is killed. */
#include "scene.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stddef.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

static sem_t in_place;

FRAME static void stay(void)
{
    say_ready();
    wait_for_ever();
    NO_TAIL_CALL();
}

static void stay_beside(void *(*function)(void *))
{
    sem_init(&in_place, 0, 0);
    start_thread("subject", function, NULL);
    sem_wait(&in_place);
    stay();
}

static ssize_t write_for_ever(void *cookie, const char *bytes, size_t size)
{
    sem_post(&in_place);
    wait_for_ever();
    return 0;
}

/* malloc_stats prints while it holds the arena's lock. */
FRAME static void *hold_malloc_lock(void *unused)
{
    stderr = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_for_ever});
    setvbuf(stderr, NULL, _IONBF, 0);
    malloc_stats();
    return unused;
}

static void malloc_lock(void)
{
    mallopt(M_ARENA_MAX, 1);
    stay_beside(hold_malloc_lock);
}

static int visit_for_ever(struct dl_phdr_info *module, size_t size, void *unused)
{
    return (int)write_for_ever(NULL, NULL, 0);
}

FRAME static void *hold_loader_lock(void *unused)
{
    dl_iterate_phdr(visit_for_ever, NULL);
    return unused;
}

static void loader_lock(void)
{
    stay_beside(hold_loader_lock);
}

FRAME static void spin(void)
{
    sem_post(&in_place);
    for (;;)
        NO_TAIL_CALL();
}

FRAME static void *spin_without_signals(void *unused)
{
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    spin();
    return unused;
}

static void signals_blocked(void)
{
    stay_beside(spin_without_signals);
}

static void *spin_without_any_signal(void *unused)
{
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &(uint64_t){UINT64_MAX}, NULL, sizeof(uint64_t));
    spin();
    return unused;
}

static void signals_blocked_behind_libc(void)
{
    stay_beside(spin_without_any_signal);
}

FRAME static void *wait_for_vfork_child(void *unused)
{
    /* NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork): its
     * parent's wait is the subject */
    if (vfork() == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        write_for_ever(NULL, NULL, 0);
    }
    /* NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork) */
    return unused;
}

static void in_vfork(void)
{
    stay_beside(wait_for_vfork_child);
}

FRAME static void *wait_near_stack_end(void *unused)
{
    pthread_attr_t attributes;
    void *low;
    size_t size;
    pthread_getattr_np(pthread_self(), &attributes);
    pthread_attr_getstack(&attributes, &low, &size);
    volatile char *used = __builtin_alloca((size_t)((char *)&size - (char *)low) - 1024);
    used[0] = 0;
    write_for_ever(NULL, NULL, 0);
    return unused;
}

static void *fill_stack(void *unused)
{
    return call_behind_register(wait_near_stack_end, unused);
}

static void full_stack(void)
{
    stay_beside(fill_stack);
}

/* The dump's thread has to parse the maps for it, with a libc that never saw that thread start. */
static void in_generated_code(void)
{
    static const unsigned char call_with_frame[] = CODE_OF_A_CALL_WITH_FRAME;
    void *code = mmap(NULL, sizeof call_with_frame, PROT_READ | PROT_WRITE | PROT_EXEC,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(code != MAP_FAILED);
    memcpy(code, call_with_frame, sizeof call_with_frame);
    __builtin___clear_cache(code, (char *)code + sizeof call_with_frame);
    ((void (*)(void (*)(void)))code)(stay);
    NO_TAIL_CALL();
}

static void *outlive(void *main_thread)
{
    pthread_join((pthread_t)main_thread, NULL);
    stay();
    return NULL;
}

static void main_thread_ended(void)
{
    start_thread("subject", outlive, (void *)pthread_self());
    pthread_exit(NULL);
}

static void stay_in_child(pid_t (*make_child)(void))
{
    raise(SIGQUIT);
    if (make_child() == 0)
        stay();
    wait(NULL);
}

static void forked(void)
{
    stay_in_child(fork);
}

static void forked_without_handlers(void)
{
    stay_in_child(_Fork);
}

static void daemonised(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, SIG_DFL);
    CHECK(daemon(0, 1) == 0);
    close(STDERR_FILENO);
    closefrom(STDERR_FILENO);
    stay();
}

static void stderr_reused(void)
{
    close(STDERR_FILENO);
    CHECK(open("file", O_WRONLY | O_CREAT | O_APPEND, 0600) == STDERR_FILENO);
    stay();
}

static void stderr_redirected(void)
{
    CHECK(dup2(open("file", O_WRONLY | O_CREAT, 0600), STDERR_FILENO) == STDERR_FILENO);
    stay();
}

static void stderr_broken(void)
{
    int ends[2];
    CHECK(pipe(ends) == 0 && dup2(ends[1], STDERR_FILENO) >= 0 && close(ends[0]) == 0);
    stay();
}

static void jailed(void)
{
    if (chroot(".") != 0 && (unshare(CLONE_NEWUSER) != 0 || chroot(".") != 0))
        puts("no jail");
    fflush(stdout);
    stay();
}

static void sandboxed(void)
{
#define ALLOW(name)                                                                                \
    BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_##name, 0, 1),                                         \
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        ALLOW(write),
        ALLOW(getpid),
        ALLOW(behind_pause),
        ALLOW(rt_sigprocmask),
        ALLOW(rt_sigreturn),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
    };
    struct sock_fprog filter = {sizeof rules / sizeof *rules, rules};
    CHECK(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0);
    CHECK(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
    stay();
}

static void say_signal(int number)
{
    if (write(STDOUT_FILENO, "signal\n", sizeof "signal\n" - 1) < 0)
        _exit(1);
}

static void handle(int first, int last)
{
    for (int number = first; number <= last; number++)
        signal(number, say_signal);
    say_ready();
    for (;;)
        pause();
}

static void handles_sigquit(void)
{
    handle(SIGQUIT, SIGQUIT);
}

static void handles_all_signals(void)
{
    handle(1, SIGRTMAX);
}

static void await(const sigset_t *signals)
{
    sigprocmask(SIG_BLOCK, signals, NULL);
    say_ready();
    for (;;) {
        CHECK(sigwaitinfo(signals, NULL) > 0);
        say_signal(0);
    }
}

static void awaits_sigquit(void)
{
    sigset_t quit;
    sigemptyset(&quit);
    sigaddset(&quit, SIGQUIT);
    await(&quit);
}

static void awaits_all_signals(void)
{
    sigset_t all;
    sigfillset(&all);
    await(&all);
}

static void blocks_all_signals(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    stay();
}

SCENES(SCENE(stay), SCENE(malloc_lock), SCENE(loader_lock), SCENE(signals_blocked),
       SCENE(signals_blocked_behind_libc), SCENE(in_vfork), SCENE(full_stack),
       SCENE(in_generated_code), SCENE(main_thread_ended), SCENE(forked),
       SCENE(forked_without_handlers), SCENE(daemonised), SCENE(stderr_reused),
       SCENE(stderr_redirected), SCENE(stderr_broken), SCENE(jailed), SCENE(sandboxed),
       SCENE(handles_sigquit), SCENE(handles_all_signals), SCENE(awaits_sigquit),
       SCENE(awaits_all_signals), SCENE(blocks_all_signals))
