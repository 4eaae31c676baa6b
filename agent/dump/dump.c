/* Prints every thread's stack on a signal.
 *
 * The handler here only queues a request. The daemon thread (daemon.c) surveys the threads
 * (survey.c) into a snapshot, and prints that or sends it to `stackshake dump` (output.c). */
#include "dump.h"

#include "agent/dump/signals/dispositions.h"
#include "agent/dump/signals/own_process.h"
#include "agent/dump/threads/self_read.h"
#include "agent/dump/threads/survey.h"
#include "agent/shared/dump_protocol.h"
#include "agent/shared/options.h"
#include "agent/shared/snapshot_print.h"
#include "crash.h"
#include "daemon.h"
#include "output.h"
#include "standard_error.h"

#include <errno.h>
#include <stdatomic.h>

static int dump_signal; /* 0 for none */
static _Atomic bool sandboxed;

static void serve(const struct dump_request *request)
{
    int socket = request->token ? output_connect(request->token) : -1;
    if (request->token && socket < 0)
        return;

    struct snapshot snapshot = {0};
    struct buffer bytes = {0};
    survey_take(&snapshot, request);
    (request->token ? snapshot_encode : snapshot_print)(&snapshot, &bytes);
    if (bytes.failed || snapshot.pool.failed || snapshot.threads.failed) {
        buffer_cut(&bytes, 0);
        if (!request->token)
            standard_error_complain("no dump, because the process is out of memory");
    }
    if (request->token)
        output_send(socket, &bytes);
    else
        output_print(&bytes);
    buffer_free(&bytes);
    snapshot_free(&snapshot);
}

static void on_request(const siginfo_t *info)
{
    uint64_t token = (uintptr_t)info->si_value.sival_ptr;
    if (info->si_code == SI_QUEUE && (token & TOKEN_TAG_MASK) == TOKEN_TAG)
        daemon_request(&(struct dump_request){token, .tid = (pid_t)system_call(SYS_gettid)}, NULL);
}

static void on_dump_signal(const siginfo_t *info, ucontext_t *context)
{
    pid_t pid = (pid_t)system_call(SYS_getpid);
    bool from_inside = info->si_code <= 0 && info->si_pid == pid;

    /* A handler that has cleaned up restores the default action, and raises the signal to die. */
    if (from_inside && dispositions_was_handled(info->si_signo)) {
        dispositions_take_default(info, context);
        return;
    }
    /* A thread that asks for a dump sees it finished, and stands in it where it asked. */
    bool from_this_thread = from_inside && interrupted_call_sent(context, pid, info->si_signo);
    daemon_request(&(struct dump_request){.tid = (pid_t)system_call(SYS_gettid)},
                   from_this_thread ? context : NULL);
}

static void on_signal(int signal, siginfo_t *info, void *kernel_context)
{
    if (sandboxed) {
        standard_error_complain("no dump, because the program has a seccomp filter");
        interrupted_call_repeat(kernel_context);
        return;
    }
    ucontext_t *context = interrupted_context(kernel_context);
    if (signal == REQUEST_SIGNAL)
        on_request(info);
    else
        on_dump_signal(info, context);
    interrupted_call_resume(context, NULL);
}

static int chosen_signal(void)
{
    const char *name = option_text(OPTION_DUMP_SIGNAL);
    int signal;
    if (name && dump_signal_parse(name, &signal))
        return signal;
    if (name)
        standard_error_complain(
            "STACKSHAKE_DUMP_SIGNAL is no signal that a dump can use; using SIGQUIT");
    return SIGQUIT;
}

void dump_start(void)
{
    int saved_errno = errno;
    if (daemon_prepare(serve)) {
        standard_error_prepare();
        output_prepare(option_text(OPTION_DUMP_FILE));
        self_read_prepare();
        dispositions_borrow(REQUEST_SIGNAL, on_signal, false);
        dump_signal = chosen_signal();
        if (dump_signal)
            dispositions_borrow(dump_signal, on_signal, true);
        crash_start(option_is_on(OPTION_DUMP_ON_CRASH));
    }
    errno = saved_errno;
}

void dump_enter_sandbox(void)
{
    if (!own_process_is_caller())
        return;
    dispositions_give_back(REQUEST_SIGNAL);
    crash_stop();
    if (dispositions_hide_ignored())
        dispositions_give_back(dump_signal);
    daemon_pause();
    own_process_end();
    standard_error_enter_sandbox();
    sandboxed = true;
}
