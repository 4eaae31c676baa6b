/* Installs its own SIGQUIT handler and sends itself the signal, then checks that a child with
 * the default action still dies of it. A preloaded tool must not swallow a SIGQUIT that the
 * program handles, nor leave it blocked or ignored across exec. */
#include "host.h"

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

static volatile sig_atomic_t quits;

static void on_quit(int sig)
{
    quits++;
}

int main(void)
{
    struct sigaction sa = {.sa_handler = on_quit};
    int status;
    victim_alloc();
    sigaction(SIGQUIT, &sa, NULL);
    kill(getpid(), SIGQUIT);
    for (int i = 0; i < 1000 && !quits; i++)
        usleep(1000);
    if (quits != 1) {
        printf("handler ran %d times\n", quits);
        return 1;
    }
    pid_t pid = fork();
    if (pid == 0) {
        char *no_environment[] = {NULL};
        setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
        execle("/bin/sh", "sh", "-c", "kill -QUIT $$", (char *)NULL, no_environment);
        _exit(SETUP_FAILED);
    }
    if (waitpid(pid, &status, 0) != pid || !WIFSIGNALED(status) || WTERMSIG(status) != SIGQUIT) {
        puts("child survived SIGQUIT");
        return 1;
    }
    return report_ok();
}
